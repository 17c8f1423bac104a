// The sums from which a working association is estimated. All add over
// disjoint sets of clusters.
#ifndef QUASIFIT_GEE_MOMENTS_H
#define QUASIFIT_GEE_MOMENTS_H

#include <set>
#include <vector>

#include "gee/passes.h"

namespace quasifit {

// Where each sum lies in the vector of moments. With r the Pearson residuals,
// it starts with the sum of r^2 and the number of rows. Sums over each
// cluster's pairs follow:
//   exchangeable    of r r', and of 1
//   autoregressive  the first two derivatives in alpha of the sum of
//                   r r' alpha^lag, and then of the sum of alpha^(2 lag)
//   by wave         of r r', and of 1, for each cell of the table
struct Moment {
  static constexpr Index kSquares = 0;
  static constexpr Index kRows = 1;
  static constexpr Index kPairs = 2;
};

Vector sum_moments(ClusterSweep& sweep, const Evaluation& at);

// The 2 by 2 table of a binary response for each pair of waves. The four
// columns count 00, 01, 10 and 11, each pair with the smaller of its weights.
// Rows are the cells of a matrix of waves, in its upper triangle.
Matrix pair_tables(const ClusteredData& data, Index waves);

// The distinct sets of waves that clusters have.
std::set<std::vector<int>> wave_patterns(const ClusteredData& data);

}  // namespace quasifit

#endif
