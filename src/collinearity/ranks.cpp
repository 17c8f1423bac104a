#include "collinearity/ranks.h"

#include <algorithm>
#include <utility>

namespace quasifit::collinearity {

Index score_ranks(const double* values, Index rows, const double* table,
                  double* scores) {
  std::vector<std::pair<double, Index>> sorted(rows);
  for (Index i = 0; i < rows; ++i) sorted[i] = {values[i], i};
  std::sort(sorted.begin(), sorted.end(),
            [](const auto& a, const auto& b) { return a.first < b.first; });
  // Rows that are the same may differ by rounding in their linear predictor.
  const double tie =
      1e-13 * (sorted[rows * 9 / 10].first - sorted[rows / 10].first);
  Index distinct = 0;
  for (Index first = 0, last = 0; first < rows; first = ++last, ++distinct) {
    while (last + 1 < rows &&
           sorted[last + 1].first - sorted[first].first <= tie)
      ++last;
    for (Index i = first; i <= last; ++i) {
      scores[sorted[i].second] = table[first + last];
    }
  }
  return distinct;
}

std::vector<int> smallest(const double* keys, std::vector<int> among,
                          Index count) {
  count = std::min(count, static_cast<Index>(among.size()));
  std::partial_sort(
      among.begin(), among.begin() + count, among.end(), [&](int a, int b) {
        return std::pair(keys[a - 1], a) < std::pair(keys[b - 1], b);
      });
  among.resize(count);
  return among;
}

}  // namespace quasifit::collinearity
