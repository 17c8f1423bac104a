// The passes over clusters. Each result adds over disjoint sets of clusters,
// and is NaN where the fit is not valid.
#ifndef QUASIFIT_GEE_PASSES_H
#define QUASIFIT_GEE_PASSES_H

#include "covariance/sandwich.h"
#include "gee/working.h"
#include "solve/model.h"

namespace quasifit {

struct Evaluation {
  const Basis& basis;
  const Vector& coordinates;
  const Association& association;
};

// The score U = sum D' V^-1 (y - mu) and the information sum D' V^-1 D, as a
// flat vector that to_summary() reads.
Vector sum_equations(ClusterSweep& sweep, const Evaluation& at);
Summary to_summary(const Vector& sums, Index columns);

// The gradient of the information's log determinant, given its inverse.
Vector sum_penalty_gradient(ClusterSweep& sweep, const Evaluation& at,
                            const Matrix& inverse);

// The variance of the score that the Jeffreys penalty's half successes and half
// failures would have.
Matrix sum_pseudo_events(ClusterSweep& sweep, const Evaluation& at,
                         const Matrix& inverse);

// A flat vector that SandwichSums reads.
Vector sum_sandwich(ClusterSweep& sweep, const Evaluation& at,
                    const SandwichPlan& plan);

}  // namespace quasifit

#endif
