// Exponentials and logarithms of packs, good to a few units in the last place.
#ifndef QUASIFIT_KERNEL_ELEMENTARY_H
#define QUASIFIT_KERNEL_ELEMENTARY_H

#include <array>
#include <cstddef>
#include <limits>

#include "kernel/pack.h"

namespace quasifit {

constexpr double kPi = 3.14159265358979323846;
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
constexpr double kSmallest = std::numeric_limits<double>::min();

namespace elementary {

// log(2) in two parts; multiples of the first are exact.
constexpr double kLog2High = 0x1.62e42feep-1;
constexpr double kLog2Low = 0x1.a39ef35793c76p-33;
// Adding this leaves the nearest integer in the low bits.
constexpr double kRounder = 0x1.8p52;

// 1/2!, 1/3!, ...
constexpr auto kExpSeries = [] {
  std::array<double, 12> terms{};
  double factorial = 1;
  for (std::size_t k = 0; k < terms.size(); ++k) {
    factorial *= static_cast<double>(k + 2);
    terms[k] = 1 / factorial;
  }
  return terms;
}();

// 2/3, 2/5, ...
constexpr auto kAtanhSeries = [] {
  std::array<double, 10> terms{};
  for (std::size_t k = 0; k < terms.size(); ++k) {
    terms[k] = 2 / static_cast<double>(2 * k + 3);
  }
  return terms;
}();

// Even and odd terms run as two chains, which halves the latency.
template <int W, std::size_t N>
QUASIFIT_INLINE Pack<W> polynomial(const std::array<double, N>& terms,
                                   const Pack<W>& x) {
  static_assert(N % 2 == 0);
  const Pack<W> square = x * x;
  Pack<W> even = terms[N - 2];
  Pack<W> odd = terms[N - 1];
  QUASIFIT_UNROLL
  for (std::size_t k = N - 2; k > 0; k -= 2) {
    even = mul_add(even, square, terms[k - 2]);
    odd = mul_add(odd, square, terms[k - 1]);
  }
  return mul_add(odd, x, even);
}

// exp(x) = 2 half_power (1 + fraction)
template <int W>
struct Exponential {
  Pack<W> half_power;
  Pack<W> fraction;

  QUASIFIT_INLINE explicit Exponential(const Pack<W>& x) {
    using P = Pack<W>;
    // The bounds give the exponents of zero and of infinity.
    const P bounded = min(max(x, -708.4), 710.5);
    const P rounded = mul_add(bounded, 1 / (kLog2High + kLog2Low), kRounder);
    const P k = rounded - kRounder;
    const P r = mul_add(k, -kLog2Low, mul_add(k, -kLog2High, bounded));
    fraction = mul_add(r * r, polynomial(kExpSeries, r), r);
    half_power =
        P(typename P::Real((typename P::Bits(rounded.lanes) + 1022) << 52));
  }
};

}  // namespace elementary

// Zero below -708, so it never returns a subnormal number. x is not NaN.
template <int W>
QUASIFIT_INLINE Pack<W> exp(const Pack<W>& x) {
  const elementary::Exponential<W> parts(x);
  return parts.half_power * mul_add(parts.fraction, 2.0, 2.0);
}

// For x < 709.
template <int W>
QUASIFIT_INLINE Pack<W> expm1(const Pack<W>& x) {
  const elementary::Exponential<W> parts(x);
  const Pack<W> power = parts.half_power + parts.half_power;
  return mul_add(power, parts.fraction, power - 1.0);
}

// For positive, finite, normal x. Other input gives a finite number that
// means nothing, so callers check the range.
template <int W>
QUASIFIT_INLINE Pack<W> log(const Pack<W>& x) {
  using P = Pack<W>;
  using Bits = typename P::Bits;
  using Real = typename P::Real;
  constexpr std::uint64_t kOne = 0x3ff0000000000000;
  constexpr std::uint64_t kRootHalf = 0x3fe6a09e667f3bcd;
  constexpr std::uint64_t kTwoTo52 = 0x4330000000000000;
  // x = 2^k m, with m between sqrt(1/2) and sqrt(2).
  const Bits exponent = (Bits(x.lanes) + (kOne - kRootHalf)) >> 52;
  const P k = P(Real(exponent | kTwoTo52)) - (0x1p52 + 1023);
  const P f = P(Real(Bits(x.lanes) - (exponent << 52) + kOne)) - 1.0;
  // log(m) = 2 atanh(s), and 2 s = f - s f.
  const P s = f / (f + 2.0);
  const P z = s * s;
  const P tail =
      mul_add(z, elementary::polynomial(elementary::kAtanhSeries, z), -f);
  return mul_add(k, elementary::kLog2High,
                 f + mul_add(s, tail, k * elementary::kLog2Low));
}

template <int W>
QUASIFIT_INLINE Pack<W> log1p(const Pack<W>& x) {
  const Pack<W> rounded = x + 1.0;
  return log(rounded) + (x - (rounded - 1.0)) / rounded;
}

}  // namespace quasifit

#endif
