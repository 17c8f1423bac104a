#include "kernel/single.h"

#include <cstring>

#include "kernel/dispatch.h"
#include "kernel/pack.h"

namespace quasifit {
namespace {

template <int N>
struct Floats {
  typedef float Values __attribute__((vector_size(4 * N)));
  Values lanes;

  QUASIFIT_INLINE void load(const float* from) {
    std::memcpy(&lanes, from, sizeof(lanes));
  }
  QUASIFIT_INLINE void store(float* to) const {
    std::memcpy(to, &lanes, sizeof(lanes));
  }
};

struct Narrow {
  template <int W>
  QUASIFIT_INLINE static void run(const double* from, Index rows, float* to) {
    for (Index i = 0; i < rows; i += W) {
      const Floats<W> values{__builtin_convertvector(
          Pack<W>::load(from + i).lanes, typename Floats<W>::Values)};
      values.store(to + i);
    }
  }
};

struct WeightRows {
  template <int W>
  QUASIFIT_INLINE static void run(Slab slab, const float* weights, float* to) {
    for (Index j = 0; j < slab.columns; ++j) {
      for (Index i = 0; i < kSlabRows; i += Index{2} * W) {
        Floats<2 * W> value;
        Floats<2 * W> weight;
        value.load(slab.values + j * kSlabRows + i);
        weight.load(weights + i);
        value.lanes *= weight.lanes;
        value.store(to + j * kSlabRows + i);
      }
    }
  }
};

// `Count` columns of a slab against two vectors' worth of a panel's.
template <int N, int Count>
QUASIFIT_INLINE void add_tile(const float* left, Index rows, const float* right,
                              const float* next, float* out) {
  Floats<N> sums[Count][2];
  QUASIFIT_UNROLL
  for (Index k = 0; k < Index{2} * Count; ++k) {
    sums[k / 2][k % 2].load(out + k / 2 * kPanelWidth + k % 2 * N);
  }
  for (Index i = 0; i < rows; ++i) {
    Floats<N> low;
    Floats<N> high;
    low.load(right + i * kPanelWidth);
    high.load(right + i * kPanelWidth + N);
    __builtin_prefetch(next + i * 4, 0, 2);
    QUASIFIT_UNROLL
    for (Index a = 0; a < Count; ++a) {
      const float value = left[a * kSlabRows + i];
      sums[a][0].lanes += low.lanes * value;
      sums[a][1].lanes += high.lanes * value;
    }
  }
  QUASIFIT_UNROLL
  for (Index k = 0; k < Index{2} * Count; ++k) {
    sums[k / 2][k % 2].store(out + k / 2 * kPanelWidth + k % 2 * N);
  }
}

struct AddProduct {
  template <int W>
  QUASIFIT_INLINE static void run(Slab slab, const float* panel,
                                  const float* next, float* out) {
    // AVX-512 has 32 registers; the others may have 16.
    constexpr int kCount = W == 8 ? kSlabStep : kSlabStep / 2;
    for (Index j = 0; j < slab.columns; j += kCount) {
      // Each of eight tiles fetches its share of the next panel.
      const float* share = next + j / kCount % 8 * slab.rows * 4;
      for (Index k = 0; k < kPanelWidth; k += Index{4} * W) {
        add_tile<2 * W, kCount>(slab.values + j * kSlabRows, slab.rows,
                                panel + k, share, out + j * kPanelWidth + k);
      }
    }
  }
};

}  // namespace

void narrow(const double* from, Index rows, float* to) {
  dispatch<Narrow>(from, rows, to);
}

void weight_rows(const Slab& slab, const float* weights, float* to) {
  dispatch<WeightRows>(slab, weights, to);
}

void add_product(const Slab& slab, const float* panel, const float* next,
                 float* out) {
  dispatch<AddProduct>(slab, panel, next, out);
}

}  // namespace quasifit
