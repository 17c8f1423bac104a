// A well-conditioned basis Z = X T of a design's columns, T upper triangular.
//
// Every pass reads Z, never X. Its columns are those of X, centred and scaled;
// one that is nearly a combination of earlier ones is "derived": replaced by
// its residual on them. This is Gram-Schmidt QR, carried only as far as the
// normal equations need to be as accurate as a full QR. Coefficients of Z are
// called coordinates.
#ifndef QUASIFIT_MATRIX_BASIS_H
#define QUASIFIT_MATRIX_BASIS_H

#include <vector>

#include "matrix/dense.h"
#include "matrix/design.h"

namespace quasifit {

struct Basis {
  Vector centre;  // all zero unless the first column is all ones
  Vector scale;   // powers of two
  // Column derived[k] has mix.col(k) times the centred, scaled columns added.
  std::vector<Index> derived;  // increasing
  Matrix mix;
  // Aliased columns of Z are zero but for rounding, so their columns of T
  // span the null space of X.
  Flags aliased;

  // Centres and scales from a few rows: they only have to be typical.
  static Basis survey(const Design& design);

  Index columns() const { return scale.size(); }
  Index rank() const;

  // T coordinates
  Matrix to_coefficients(Matrix coordinates) const;
  Vector to_coordinates(Vector coefficients) const;

  // Subtracting a centre takes a dense column, and a first column of ones. For
  // other designs, uncentred() is the same T with derived columns instead.
  bool can_centre(const Design& design) const;
  Basis uncentred() const;

  // Adds to each of the `changed` columns of Z a combination of earlier ones.
  void add_to_columns(const std::vector<Index>& changed,
                      const Matrix& combinations);
};

// Solves (I + A) x = y in place, where A is strictly upper triangular and zero
// but for its `changed` columns.
void undo_additions(const std::vector<Index>& changed, const Matrix& additions,
                    Vector& y);

}  // namespace quasifit

#endif
