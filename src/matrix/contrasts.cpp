#include "matrix/contrasts.h"

namespace quasifit {

SparseRows sparse_rows(const double* matrix, Index rows,
                       const std::vector<int>& positions) {
  SparseRows sparse{{0}, {}, {}};
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < static_cast<Index>(positions.size()); ++j) {
      const double value = matrix[j * rows + i];
      if (value == 0 || positions[j] < 0) continue;
      sparse.position.push_back(positions[j]);
      sparse.value.push_back(value);
    }
    sparse.start.push_back(static_cast<Index>(sparse.value.size()));
  }
  return sparse;
}

SparseRows expand_levels(const std::vector<ContrastedFactor>& factors,
                         Index rows) {
  SparseRows sparse{{0}, {}, {}};
  sparse.start.reserve(rows + 1);
  for (Index i = 0; i < rows; ++i) {
    for (const auto& [codes, levels] : factors) {
      const Index end = levels.start.at(codes[i]);
      for (Index k = levels.start.at(codes[i] - 1); k < end; ++k) {
        sparse.position.push_back(levels.position[k]);
        sparse.value.push_back(levels.value[k]);
      }
    }
    sparse.start.push_back(static_cast<Index>(sparse.value.size()));
  }
  return sparse;
}

}  // namespace quasifit
