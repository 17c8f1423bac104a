// Factors whose contrasts are mostly zero, such as sum-to-zero ones.
#ifndef QUASIFIT_MATRIX_CONTRASTS_H
#define QUASIFIT_MATRIX_CONTRASTS_H

#include <vector>

#include "matrix/design.h"

namespace quasifit {

struct ContrastedFactor {
  const int* codes;  // from 1
  SparseRows levels;
};

// The rows of a column-major matrix, without its zeros or the columns whose
// position is negative.
SparseRows sparse_rows(const double* matrix, Index rows,
                       const std::vector<int>& positions);

// Each row holds the entries of its level of each factor.
SparseRows expand_levels(const std::vector<ContrastedFactor>& factors,
                         Index rows);

}  // namespace quasifit

#endif
