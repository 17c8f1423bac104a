#include "collinearity/vectors.h"

#include "kernel/elementary.h"
#include "kernel/workspace.h"
#include "matrix/design.h"

namespace quasifit::collinearity {
namespace {

struct Dot {
  template <int W>
  QUASIFIT_INLINE static double run(const double* a, const double* b,
                                    Index rows) {
    constexpr Index kChains = 4;
    Pack<W> sums[kChains] = {};
    Index i = 0;
    for (; i + kChains * W <= rows; i += kChains * W) {
      QUASIFIT_UNROLL
      for (Index k = 0; k < kChains; ++k) {
        sums[k] = mul_add(Pack<W>::load(a + i + k * W),
                          Pack<W>::load(b + i + k * W), sums[k]);
      }
    }
    double total = sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
    for (; i < rows; ++i) total += a[i] * b[i];
    return total;
  }
};

template <bool Subtract>
struct Elementwise {
  template <int W>
  QUASIFIT_INLINE static void run(const double* a, const double* b, Index rows,
                                  double* to) {
    Index i = 0;
    for (; i + W <= rows; i += W) {
      const auto left = Pack<W>::load(a + i);
      const auto right = Pack<W>::load(b + i);
      (Subtract ? left - right : left * right).store(to + i);
    }
    for (; i < rows; ++i) to[i] = Subtract ? a[i] - b[i] : a[i] * b[i];
  }
};

struct Rescale {
  template <int W>
  QUASIFIT_INLINE static void run(const double* from, Index rows, double centre,
                                  double scale, double* to) {
    Index i = 0;
    for (; i + W <= rows; i += W) {
      ((Pack<W>::load(from + i) - centre) * scale).store(to + i);
    }
    for (; i < padded(rows); ++i)
      to[i] = i < rows ? (from[i] - centre) * scale : 0;
  }
};

template <int W>
struct Integers {
  typedef int Values __attribute__((vector_size(4 * W)));
};

struct Widen {
  template <int W, class Value>
  QUASIFIT_INLINE static void run(const Value* from, Index rows, double* to) {
    Index i = 0;
    for (; i + W <= rows; i += W) {
      typename Integers<W>::Values whole;
      QUASIFIT_UNROLL
      for (int k = 0; k < W; ++k) whole[k] = from[i + k];
      const Pack<W> value(
          __builtin_convertvector(whole, typename Pack<W>::Real));
      select(less(value, kMissingInteger + 0.5), kNaN, value).store(to + i);
    }
    for (; i < rows; ++i) {
      const int whole = from[i];
      to[i] = whole == kMissingInteger ? kNaN : whole;
    }
  }
};

}  // namespace

double dot(const double* a, const double* b, Index rows) {
  return dispatch<Dot>(a, b, rows);
}

void times(const double* a, const double* b, Index rows, double* to) {
  dispatch<Elementwise<false>>(a, b, rows, to);
}

void minus(const double* a, const double* b, Index rows, double* to) {
  dispatch<Elementwise<true>>(a, b, rows, to);
}

void rescale(const double* from, Index rows, double centre, double scale,
             double* to) {
  dispatch<Rescale>(from, rows, centre, scale, to);
}

void widen(const int* from, Index rows, double* to) {
  dispatch<Widen>(from, rows, to);
}

void widen(const unsigned char* from, Index rows, double* to) {
  dispatch<Widen>(from, rows, to);
}

}  // namespace quasifit::collinearity
