// Orderings of rows and of candidates.
#ifndef QUASIFIT_COLLINEARITY_RANKS_H
#define QUASIFIT_COLLINEARITY_RANKS_H

#include <vector>

#include "kernel/runtime.h"

namespace quasifit::collinearity {

// Gives a value of mid-rank k (from 0) the score table[2 k]. Returns the
// number of distinct values.
Index score_ranks(const double* values, Index rows, const double* table,
                  double* scores);

// The `count` of the `among` (from 1) whose keys are smallest, in order. Ties
// go to the earlier.
std::vector<int> smallest(const double* keys, std::vector<int> among,
                          Index count);

}  // namespace quasifit::collinearity

#endif
