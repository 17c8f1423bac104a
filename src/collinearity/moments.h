// The sums over rows from which a candidate's statistics follow.
#ifndef QUASIFIT_COLLINEARITY_MOMENTS_H
#define QUASIFIT_COLLINEARITY_MOMENTS_H

#include "collinearity/candidates.h"
#include "kernel/workspace.h"

namespace quasifit::collinearity {

// A candidate v has one moment for each column of a workspace of probes: the
// sum of v^2 times the probe for the first kSquareProbes, and of v times the
// probe for the others. Probes are padded with zeros.
constexpr Index kSquareProbes = 2;

// Dense candidates go this many at a time.
constexpr Index kGroup = 4;

class DenseMoments {
 public:
  DenseMoments(const Workspace& probes, Index rows);

  // Gives each candidate's moments in a column of `out`.
  void find(const double* const* group, const Workspace& out);

 private:
  const Workspace& probes_;
  Index rows_;
  Workspace staged_;
  Workspace sums_;
};

// The probes by stored row, so that each nonzero reads adjacent memory.
class SparseMoments {
 public:
  SparseMoments(const Workspace& probes, const Candidates& candidates);

  // `out` is padded.
  void find(const SparseColumn& column, double* out) const;

 private:
  Index width_;
  Workspace table_;
};

}  // namespace quasifit::collinearity

#endif
