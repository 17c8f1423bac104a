// Moment estimates of a working correlation: the least-squares fit of its
// entries to the products of standardised residuals.
#ifndef QUASIFIT_GEE_CORRELATION_H
#define QUASIFIT_GEE_CORRELATION_H

#include <functional>
#include <vector>

#include "gee/working.h"

namespace quasifit {

struct CorrelationRules {
  // An estimate is held where each cluster's matrix has no smaller eigenvalue.
  double least_eigenvalue = 0;
  double largest_cluster = 0;
  bool whole_lags = true;  // or else alpha^lag needs a positive alpha
  // For a table: each cell's parameter from 1, or 0 for no correlation.
  Matrix parameter;
  std::vector<std::vector<int>> patterns;  // of waves, from 1
};

struct CorrelationEstimate {
  bool valid = true;
  bool held = false;
};

// Updates `association`. `moments` gives sum_moments() at the association.
CorrelationEstimate estimate_correlation(const CorrelationRules& rules,
                                         const std::function<Vector()>& moments,
                                         Association& association);

}  // namespace quasifit

#endif
