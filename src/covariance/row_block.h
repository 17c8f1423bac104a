// Small matrices stored row by row. A cluster has too few rows to vectorise
// over, so its algebra runs along the columns instead.
#ifndef QUASIFIT_COVARIANCE_ROW_BLOCK_H
#define QUASIFIT_COVARIANCE_ROW_BLOCK_H

#include <vector>

#include "kernel/workspace.h"

namespace quasifit {

// A view. Each row is padded to whole packs, and kernels may overwrite the
// padding.
struct RowBlock {
  double* data;
  Index rows;
  Index columns;
  Index stride;

  double* operator[](Index row) const { return data + row * stride; }
  RowBlock part(Index first, Index count) const {
    return {(*this)[first], count, columns, stride};
  }
  RowBlock left(Index count) const { return {data, rows, count, stride}; }
};

// A view that needs no padding, for the left of a product.
struct LeftFactor {
  const double* data;
  Index row_step;
  Index column_step;
};

inline LeftFactor plain(const RowBlock& x) { return {x.data, x.stride, 1}; }
inline LeftFactor transposed(const RowBlock& x) {
  return {x.data, 1, x.stride};
}

class RowBuffer {
 public:
  // Ends the life of earlier views. The values are unspecified.
  RowBlock shape(Index rows, Index columns) {
    const auto lines =
        static_cast<std::size_t>(rows * padded(columns) / kWidestPack + 1);
    if (lines_.size() < lines) lines_.resize(lines);
    return {lines_.front().values, rows, columns, padded(columns)};
  }

  // A copy of any matrix.
  RowBlock copy(const LeftFactor& from, Index rows, Index columns) {
    const RowBlock to = shape(rows, columns);
    for (Index i = 0; i < rows; ++i) {
      for (Index j = 0; j < columns; ++j) {
        to[i][j] = from.data[i * from.row_step + j * from.column_step];
      }
    }
    return to;
  }

 private:
  struct alignas(64) Line {
    double values[kWidestPack];
  };
  std::vector<Line> lines_;
};

// out = left right, and out += left right. The sizes are those of the blocks.
void set_product(const LeftFactor& left, const RowBlock& right,
                 const RowBlock& out);
void add_product(const LeftFactor& left, const RowBlock& right,
                 const RowBlock& out);

// For each column s, adds x[j][s] x[l][s] to row j (j + 1) / 2 + l of `out`,
// for l up to j.
void add_column_squares(const RowBlock& x, const RowBlock& out);

}  // namespace quasifit

#endif
