#include "matrix/design.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "kernel/products.h"

namespace quasifit {

double Design::sparse_entries() const {
  auto entries = static_cast<double>(indicators.size());
  if (sparse.start.size() > 1) {
    entries += static_cast<double>(sparse.value.size()) /
               static_cast<double>(sparse.start.size() - 1);
  }
  return entries;
}

void Design::find_intercept() {
  const auto first = std::find_if(
      dense.begin(), dense.end(),
      [](const DenseColumn& column) { return column.position == 0; });
  has_intercept = first != dense.end();
  if (!has_intercept) return;
  if (first->integer == nullptr && selection.rows == nullptr) {
    has_intercept = first->real == nullptr || all_equal(first->real, rows(), 1);
  } else if (first->real != nullptr || first->integer != nullptr) {
    for (Index i = 0; i < rows() && has_intercept; ++i) {
      has_intercept = (*first)[selection[i]] == 1;
    }
  }
  // Ones need not be read again.
  if (has_intercept) *first = {};
}

void Design::add_indicators(Indicators block) {
  const std::vector<int>& positions = block.position_of_level;
  const auto used = [](int position) { return position >= 0; };
  if (std::count_if(positions.begin(), positions.end(), used) > 2) {
    indicators.push_back(std::move(block));
    return;
  }
  for (int level = 1; level <= static_cast<int>(positions.size()); ++level) {
    if (!used(positions[level - 1])) continue;
    dense.push_back(
        {positions[level - 1], block.multiplier, block.codes, level});
  }
}

void Design::add_compressed(const CompressedColumns& matrix,
                            const std::vector<int>& positions) {
  const auto [rows, start, row, value] = matrix;
  std::vector<int> scattered;
  sparse.start.assign(rows + 1, 0);
  for (int j = 0; j < static_cast<int>(positions.size()); ++j) {
    if (positions[j] < 0) continue;
    // A full column is stored just as a dense one would be.
    if (start[j + 1] - start[j] == rows) {
      dense.push_back({positions[j], value + start[j]});
      continue;
    }
    scattered.push_back(j);
    for (int k = start[j]; k < start[j + 1]; ++k) ++sparse.start[row[k] + 1];
  }
  std::partial_sum(sparse.start.begin(), sparse.start.end(),
                   sparse.start.begin());
  sparse.position.resize(sparse.start.back());
  sparse.value.resize(sparse.start.back());
  std::vector<Index> next = sparse.start;
  for (const int j : scattered) {
    for (int k = start[j]; k < start[j + 1]; ++k) {
      const Index slot = next[row[k]]++;
      sparse.position[slot] = positions[j];
      sparse.value[slot] = value[k];
    }
  }
}

}  // namespace quasifit
