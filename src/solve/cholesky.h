#ifndef QUASIFIT_SOLVE_CHOLESKY_H
#define QUASIFIT_SOLVE_CHOLESKY_H

#include "matrix/dense.h"

namespace quasifit {

// The Cholesky factor of a Gram matrix scaled to a unit diagonal. It passes
// over excluded columns, and over "unresolved" ones, which lie so close to the
// span of earlier columns that a Gram matrix cannot tell how close.
class Cholesky {
 public:
  // The least distance from that span, relative to the column's length.
  static constexpr double kResolution = 1e-5;

  Cholesky() = default;
  Cholesky(const Matrix& gram, const Flags& excluded,
           const Runtime& runtime = {});

  Index columns() const { return root_.cols(); }
  bool complete() const { return complete_; }      // no column is unresolved
  bool indefinite() const { return indefinite_; }  // beyond rounding
  bool in_use(Index column) const { return scale_[column] > 0; }
  // The relative distance of a column in use from the span of earlier ones.
  double distance(Index column) const { return root_(column, column); }

  // Columns not in use get zeros.
  Vector solve(const Vector& right) const;
  Matrix inverse() const;
  // A vector whose squared length is step' gram step.
  Vector whiten(const Vector& step) const;
  // The length that x would have if its terms could not cancel.
  double length_of_terms(const Vector& x) const;
  double log_determinant() const;

  // The inverse factor. Column j combines the scaled columns into the unit
  // vector along column j's residual, or into the residual if it is unresolved.
  Matrix residual_directions() const;
  // No column of the inverse factor is longer than this.
  double inverse_bound() const;
  // An estimate of the inverse factor's norm, from below.
  double inverse_norm() const;

 private:
  void factor_panel(Index first, Index last);
  void forward(Vector& x) const;
  void backward(Vector& x) const;

  Matrix root_;   // lower; a column not in use is that of the identity
  Vector scale_;  // zero for a column not in use
  bool complete_ = true;
  bool indefinite_ = false;
};

}  // namespace quasifit

#endif
