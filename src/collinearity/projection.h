// The null model's weighted columns, and candidates' directions away from them.
#ifndef QUASIFIT_COLLINEARITY_PROJECTION_H
#define QUASIFIT_COLLINEARITY_PROJECTION_H

#include <vector>

#include "collinearity/candidates.h"
#include "kernel/workspace.h"

namespace quasifit::collinearity {

// An orthonormal basis Q of d X, where d holds the roots of the working
// weights. Its columns are padded with zeros.
class NullSpace {
 public:
  NullSpace(const double* root_weights, Index rows, Index capacity);

  // Adds a column that is already a unit vector orthogonal to the others.
  void append(const double* column);
  // Adds the new part of d times a column of X. `spare` is a padded column.
  void extend(const double* column, double* spare);

  // Takes the span of Q out of a padded column, and gives its squared norm.
  double project(double* values, double* spare) const;

  Index rows() const { return rows_; }
  Index rank() const { return static_cast<Index>(basis_.size()); }
  const double* basis(Index k) const { return basis_[k]; }
  const double* root_weights() const { return root_weights_; }
  // Whether X spans a constant, so that candidates may be centred.
  bool spans_constant() const;

 private:
  const double* root_weights_;
  Index rows_;
  Workspace storage_;
  std::vector<const double*> basis_;
  std::vector<Index> positions_;
};

enum class Status { kTested, kUntestable, kMissing, kInfinite };

// Whether a projection that leaves `after` of a squared norm of `before` has
// kept its digits, with no overflow or underflow.
inline bool is_accurate(double before, double after) {
  return before > 1e-200 && before < 1e200 && after > 1e-4 * before;
}

struct Problem {
  const NullSpace& null;
  const Candidates& candidates;
  bool impute;
  bool may_centre = null.spans_constant();
};

// Finds u, the unit vector along the part of d v that is orthogonal to Q.
// Each thread needs its own.
class Projector {
 public:
  explicit Projector(const Problem& problem);

  Status find(Index candidate);

  // These describe the last candidate, if it could be tested. The values are v
  // up to a shift and a scale, and `norm` is that of their projection.
  const double* direction() const { return work_[kDirection]; }
  const double* values() const { return values_; }
  double norm() const { return norm_; }

 private:
  enum Column { kValues, kSpare, kDirection, kColumns };

  double weigh();
  Status clean();
  Status project_carefully();

  const Problem& problem_;
  Index rows_;
  Workspace work_;
  const double* values_ = nullptr;
  double norm_ = 0;
};

}  // namespace quasifit::collinearity

#endif
