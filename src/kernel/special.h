// The normal and Cauchy tails of packs.
#ifndef QUASIFIT_KERNEL_SPECIAL_H
#define QUASIFIT_KERNEL_SPECIAL_H

#include <array>
#include <cstddef>

#include "kernel/pack.h"

namespace quasifit {
namespace special {

constexpr double kMillsShift = 5;

// Chebyshev coefficients, fitted to the standard library's functions at load.
extern const std::array<double, 26> kMillsSeries;
extern const std::array<double, 22> kAtanSeries;

template <int W, std::size_t N>
QUASIFIT_INLINE Pack<W> chebyshev(const std::array<double, N>& terms,
                                  const Pack<W>& t) {
  const Pack<W> twice = t + t;
  Pack<W> last = terms[N - 1];
  Pack<W> before = 0.0;
  QUASIFIT_UNROLL
  for (std::size_t k = N - 2; k > 0; --k) {
    const Pack<W> next = mul_add(twice, last, terms[k] - before);
    before = last;
    last = next;
  }
  return mul_add(t, last, terms[0] - before);
}

}  // namespace special

// The normal upper tail over the normal density, for x >= 0.
template <int W>
QUASIFIT_INLINE Pack<W> mills_ratio(const Pack<W>& x) {
  const Pack<W> inverse = 1.0 / (x + special::kMillsShift);
  return inverse * special::chebyshev(special::kMillsSeries,
                                      (x - special::kMillsShift) * inverse);
}

// For x in [0, 1].
template <int W>
QUASIFIT_INLINE Pack<W> atan(const Pack<W>& x) {
  return x * special::chebyshev(special::kAtanSeries, mul_add(x + x, x, -1.0));
}

}  // namespace quasifit

#endif
