#include "kernel/special.h"

#include <cmath>

namespace quasifit::special {
namespace {

const long double kLongPi = std::acos(-1.0L);

template <std::size_t N, class Function>
std::array<double, N> fit_chebyshev(Function function) {
  std::array<long double, N> sums{};
  for (std::size_t node = 0; node < N; ++node) {
    const long double angle = kLongPi * (node + 0.5L) / N;
    const long double value = function(std::cos(angle));
    for (std::size_t k = 0; k < N; ++k) sums[k] += value * std::cos(k * angle);
  }
  std::array<double, N> terms{};
  for (std::size_t k = 0; k < N; ++k) {
    terms[k] = static_cast<double>(sums[k] * (k == 0 ? 1 : 2) / N);
  }
  return terms;
}

long double scalar_mills_ratio(long double x) {
  if (x < 3) {
    return std::sqrt(kLongPi / 2) * std::exp(x * x / 2) *
           std::erfc(x / std::sqrt(2.0L));
  }
  // Laplace's continued fraction, where erfc would underflow.
  long double denominator = x;
  for (int k = 200; k > 0; --k) denominator = x + k / denominator;
  return 1 / denominator;
}

}  // namespace

const std::array<double, 26> kMillsSeries =
    fit_chebyshev<26>([](long double t) {
      const long double x = kMillsShift * (1 + t) / (1 - t);
      return (x + kMillsShift) * scalar_mills_ratio(x);
    });

const std::array<double, 22> kAtanSeries = fit_chebyshev<22>([](long double t) {
  const long double x = std::sqrt((1 + t) / 2);
  return std::atan(x) / x;
});

}  // namespace quasifit::special
