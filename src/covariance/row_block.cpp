#include "covariance/row_block.h"

#include "kernel/dispatch.h"

namespace quasifit {
namespace {

template <bool Adds>
struct Product {
  template <int W>
  QUASIFIT_INLINE static void run(const LeftFactor& left, const RowBlock& right,
                                  const RowBlock& out) {
    Index column = 0;
    for (; column + W < out.columns; column += 2 * Index{W}) {
      strip<W, 2>(left, right, out, column);
    }
    if (column < out.columns) strip<W, 1>(left, right, out, column);
  }

  template <int W, int Packs>
  QUASIFIT_INLINE static void strip(const LeftFactor& left,
                                    const RowBlock& right, const RowBlock& out,
                                    Index column) {
    Index row = 0;
    for (; row + 4 <= out.rows; row += 4) {
      cell<W, Packs, 4>(left, right, out, row, column);
    }
    for (; row + 2 <= out.rows; row += 2) {
      cell<W, Packs, 2>(left, right, out, row, column);
    }
    if (row < out.rows) cell<W, Packs, 1>(left, right, out, row, column);
  }

  template <int W, int Packs, int Rows>
  QUASIFIT_INLINE static void cell(const LeftFactor& left,
                                   const RowBlock& right, const RowBlock& out,
                                   Index row, Index column) {
    double* const to = out[row] + column;
    const Index stride = out.stride;
    Pack<W> sums[Rows][Packs];
    QUASIFIT_UNROLL
    for (Index k = 0; k < Index{Rows} * Packs; ++k) {
      sums[k / Packs][k % Packs] =
          Adds ? Pack<W>::load(to + k / Packs * stride + k % Packs * W) : 0.0;
    }
    for (Index term = 0; term < right.rows; ++term) {
      const double* factors =
          left.data + row * left.row_step + term * left.column_step;
      QUASIFIT_UNROLL
      for (Index k = 0; k < Index{Rows} * Packs; ++k) {
        sums[k / Packs][k % Packs] =
            mul_add(Pack<W>::load(right[term] + column + k % Packs * W),
                    Pack<W>(factors[k / Packs * left.row_step]),
                    sums[k / Packs][k % Packs]);
      }
    }
    QUASIFIT_UNROLL
    for (Index k = 0; k < Index{Rows} * Packs; ++k) {
      sums[k / Packs][k % Packs].store(to + k / Packs * stride + k % Packs * W);
    }
  }
};

struct ColumnSquares {
  template <int W>
  QUASIFIT_INLINE static void run(RowBlock x, RowBlock out) {
    using P = Pack<W>;
    for (Index s = 0; s < x.columns; s += W) {
      double* to = out.data + s;
      for (Index j = 0; j < x.rows; ++j) {
        const P value = P::load(x[j] + s);
        for (Index l = 0; l <= j; ++l, to += out.stride) {
          mul_add(value, P::load(x[l] + s), P::load(to)).store(to);
        }
      }
    }
  }
};

}  // namespace

void set_product(const LeftFactor& left, const RowBlock& right,
                 const RowBlock& out) {
  dispatch<Product<false>>(left, right, out);
}

void add_product(const LeftFactor& left, const RowBlock& right,
                 const RowBlock& out) {
  dispatch<Product<true>>(left, right, out);
}

void add_column_squares(const RowBlock& x, const RowBlock& out) {
  dispatch<ColumnSquares>(x, out);
}

}  // namespace quasifit
