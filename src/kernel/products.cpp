#include "kernel/products.h"

#include <algorithm>

#include "kernel/dispatch.h"
#include "kernel/pack.h"
#include "kernel/workspace.h"

namespace quasifit {
namespace {

// Loops over columns go four at a time. Past the end they repeat the last
// column, and drop what they compute from it.
constexpr Index kPanel = 4;

QUASIFIT_INLINE Index within(Index index, Index count) {
  return index < count ? index : count - 1;
}

struct AllEqual {
  template <int W>
  QUASIFIT_INLINE static bool run(const double* values, Index rows,
                                  double value) {
    Pack<W> distance = 0.0;
    Index i = 0;
    for (; i + W <= rows; i += W)
      distance += abs(Pack<W>::load(values + i) - value);
    return sum(distance) == 0 &&
           std::count(values + i, values + rows, value) == rows - i;
  }
};

struct Fill {
  template <int W>
  QUASIFIT_INLINE static void run(double value, Index rows, double* to) {
    Index i = 0;
    for (; i + W <= rows; i += W) Pack<W>(value).store(to + i);
    for (; i < rows; ++i) to[i] = value;
  }
};

struct Standardise {
  template <int W>
  QUASIFIT_INLINE static void run(const std::vector<Standardised>& columns,
                                  Index first, Index rows, ReadAhead* shared) {
    constexpr Index kRun = Index{2} * kWidestPack;
    ReadAhead ahead = *shared;
    for (const auto [source, to, centre, scale] : columns) {
      const double* from = source + first;
      const Pack<W> shift = centre;
      const Pack<W> factor = scale;
      Index i = 0;
      for (; i + kRun <= rows; i += kRun) {
        ahead.step();
        QUASIFIT_UNROLL
        for (Index k = 0; k < kRun; k += W) {
          ((Pack<W>::load(from + i + k) - shift) * factor).store(to + i + k);
        }
      }
      for (; i < padded(rows); ++i)
        to[i] = i < rows ? (from[i] - centre) * scale : 0;
    }
    *shared = ahead;
  }
};

// sums[a][b] = rows `row + a W` onward of Z[, 0:terms] times coefficients[b].
template <int W, int Packs, int Outputs>
QUASIFIT_INLINE void combine(const Columns& z, Index terms, Index row,
                             const double* const (&coefficients)[Outputs],
                             Pack<W> (&sums)[Packs][Outputs]) {
  QUASIFIT_UNROLL
  for (int k = 0; k < Packs * Outputs; ++k)
    sums[k / Outputs][k % Outputs] = 0.0;
  ReadAhead ahead = *z.ahead;
  for (Index j = 0; j < terms; ++j) {
    if (Outputs == 1) ahead.step();
    const double* column = z.data[j] + row;
    QUASIFIT_UNROLL
    for (int b = 0; b < Outputs; ++b) {
      const Pack<W> coefficient = coefficients[b][z.position[j]];
      QUASIFIT_UNROLL
      for (Index a = 0; a < Packs; ++a) {
        sums[a][b] =
            mul_add(Pack<W>::load(column + a * W), coefficient, sums[a][b]);
      }
    }
  }
  *z.ahead = ahead;
}

// Calls Body::step on as many packs of rows at once as the registers hold.
template <class Body, int Outputs>
struct OverRows {
  template <int W, class... Args>
  QUASIFIT_INLINE static void run(const Columns& z, const Args&... args) {
    constexpr Index kPacks = Outputs == 1 || W == 8 ? 4 : 2;
    Index row = 0;
    for (; row + kPacks * W <= z.rows; row += kPacks * W) {
      Body::template step<W, kPacks, Outputs>(z, row, args...);
    }
    for (; row < z.rows; row += W) {
      Body::template step<W, 1, Outputs>(z, row, args...);
    }
  }
};

struct Multiply {
  template <int W, int Packs, int Outputs>
  QUASIFIT_INLINE static void step(const Columns& z, Index row,
                                   Strided<const double> coefficients,
                                   Index count, Strided<double> out) {
    for (Index k = 0; k < count; k += Outputs) {
      const double* panel[Outputs];
      QUASIFIT_UNROLL
      for (int b = 0; b < Outputs; ++b) {
        panel[b] = coefficients[within(k + b, count)];
      }
      Pack<W> sums[Packs][Outputs];
      combine<W>(z, z.count, row, panel, sums);
      QUASIFIT_UNROLL
      for (int b = 0; b < Outputs; ++b) {
        QUASIFIT_UNROLL
        for (Index a = 0; a < Packs; ++a) {
          sums[a][b].store(out[within(k + b, count)] + row + a * W);
        }
      }
    }
  }
};

// Each panel meets the columns before it twice, by symmetry, and itself once.
struct QuadraticForms {
  template <int W, int Packs, int Outputs>
  QUASIFIT_INLINE static void step(const Columns& z, Index row,
                                   Strided<const double> metric, double* out) {
    Pack<W> forms[Packs] = {};
    for (Index k = 0; k < z.count; k += Outputs) {
      const double* panel[Outputs];
      QUASIFIT_UNROLL
      for (int b = 0; b < Outputs; ++b) {
        panel[b] = metric[z.position[within(k + b, z.count)]];
      }
      const Columns own = {z.data + k, z.position + k,
                           std::min<Index>(Outputs, z.count - k), z.rows,
                           z.ahead};
      Pack<W> before[Packs][Outputs];
      Pack<W> inside[Packs][Outputs];
      combine<W>(z, k, row, panel, before);
      combine<W>(own, own.count, row, panel, inside);
      QUASIFIT_UNROLL
      for (int b = 0; b < Outputs; ++b) {
        if (b >= own.count) continue;
        QUASIFIT_UNROLL
        for (Index a = 0; a < Packs; ++a) {
          forms[a] += Pack<W>::load(own.data[b] + row + a * W) *
                      mul_add(before[a][b], 2.0, inside[a][b]);
        }
      }
    }
    QUASIFIT_UNROLL
    for (Index a = 0; a < Packs; ++a) forms[a].store(out + row + a * W);
  }
};

// dots[a][b] = left[a] . right[b]
template <int W, int Left, int Right>
QUASIFIT_INLINE void dot_products(const double* const (&left)[Left],
                                  const double* const (&right)[Right],
                                  const Columns& z,
                                  double (&dots)[Left][Right]) {
  ReadAhead ahead = *z.ahead;
  Pack<W> sums[Left][Right];
  QUASIFIT_UNROLL
  for (int k = 0; k < Left * Right; ++k) sums[k / Right][k % Right] = 0.0;
  for (Index i = 0, rows = z.rows; i < rows; i += W) {
    if (i % 8 == 0) ahead.step();
    Pack<W> held[Right];
    QUASIFIT_UNROLL
    for (int b = 0; b < Right; ++b) held[b] = Pack<W>::load(right[b] + i);
    QUASIFIT_UNROLL
    for (int a = 0; a < Left; ++a) {
      const Pack<W> value = Pack<W>::load(left[a] + i);
      QUASIFIT_UNROLL
      for (int b = 0; b < Right; ++b) {
        sums[a][b] = mul_add(value, held[b], sums[a][b]);
      }
    }
  }
  QUASIFIT_UNROLL
  for (int k = 0; k < Left * Right; ++k) {
    dots[k / Right][k % Right] = sum(sums[k / Right][k % Right]);
  }
  *z.ahead = ahead;
}

struct AddTransposed {
  template <int W>
  QUASIFIT_INLINE static void run(const Columns& z, const double* values,
                                  double* score) {
    const double* const right[1] = {values};
    for (Index j = 0; j < z.count; j += kPanel) {
      const double* left[kPanel];
      for (Index a = 0; a < kPanel; ++a)
        left[a] = z.data[within(j + a, z.count)];
      double dots[kPanel][1];
      dot_products<W>(left, right, z, dots);
      for (Index a = 0; a < kPanel && j + a < z.count; ++a) {
        score[z.position[j + a]] += dots[a][0];
      }
    }
  }
};

struct AddGram {
  template <int W>
  QUASIFIT_INLINE static void run(const Columns& z, const double* weights,
                                  Strided<double> scratch,
                                  Strided<double> gram) {
    for (Index j = 0; j < z.count; j += kPanel) {
      const double* weighted[kPanel];
      for (Index a = 0; a < kPanel; ++a) {
        const double* column = z.data[within(j + a, z.count)];
        double* to = scratch[a];
        for (Index i = 0, rows = z.rows; i < rows; i += W) {
          (Pack<W>::load(column + i) * Pack<W>::load(weights + i))
              .store(to + i);
        }
        weighted[a] = to;
      }
      add_panel<W>(z, j, weighted, gram);
    }
  }

  template <int W>
  QUASIFIT_INLINE static void add_panel(const Columns& z, Index j,
                                        const double* const (&weighted)[kPanel],
                                        Strided<double> gram) {
    // AVX-512 has 32 registers; the others may have 16.
    constexpr int kRight = W == 8 ? 4 : 3;
    for (Index k = j; k < z.count; k += kRight) {
      const double* right[kRight];
      for (int b = 0; b < kRight; ++b)
        right[b] = z.data[within(k + b, z.count)];
      double dots[kPanel][kRight];
      dot_products<W>(weighted, right, z, dots);
      for (Index a = 0; a < kPanel && j + a < z.count; ++a) {
        double* column = gram[z.position[j + a]];
        const Index last = std::min<Index>(kRight, z.count - k);
        for (Index b = std::max<Index>(0, j + a - k); b < last; ++b) {
          column[z.position[k + b]] += dots[a][b];
        }
      }
    }
  }
};

}  // namespace

bool all_equal(const double* values, Index rows, double value) {
  return dispatch<AllEqual>(values, rows, value);
}

void fill(double value, Index rows, double* to) {
  dispatch<Fill>(value, rows, to);
}

void standardise(const std::vector<Standardised>& columns, Index first,
                 Index rows, ReadAhead& ahead) {
  dispatch<Standardise>(columns, first, rows, &ahead);
}

void multiply(const Columns& z, const double* coefficients, double* out) {
  dispatch<OverRows<Multiply, 1>>(z, Strided<const double>{coefficients, 0},
                                  Index{1}, Strided<double>{out, 0});
}

void multiply(const Columns& z, Strided<const double> coefficients, Index count,
              Strided<double> out) {
  dispatch<OverRows<Multiply, kPanel>>(z, coefficients, count, out);
}

void add_transposed(const Columns& z, const double* values, double* score) {
  dispatch<AddTransposed>(z, values, score);
}

void add_gram(const Columns& z, const double* weights, Strided<double> scratch,
              Strided<double> gram) {
  static_assert(kGramScratchColumns == kPanel);
  dispatch<AddGram>(z, weights, scratch, gram);
}

void quadratic_forms(const Columns& z, Strided<const double> metric,
                     double* out) {
  dispatch<OverRows<QuadraticForms, kPanel>>(z, metric, out);
}

}  // namespace quasifit
