#include "hmp/exact_law.h"

#include <algorithm>
#include <boost/math/quadrature/exp_sinh.hpp>
#include <boost/math/special_functions/expint.hpp>
#include <cmath>
#include <complex>

#include "kernel/elementary.h"

namespace quasifit::hmp {
namespace {

using InDoubles =
    boost::math::policies::policy<boost::math::policies::promote_double<false>>;

// In the left tail the integrand swings by about 1 / P(sum < x). Past this
// size, 1 is nearer to the truth than what is left after the cancellation.
constexpr double kMostCancellation = 1e7;

// The Laplace transform of 1 / p on its branch cut, at -s, over exp(s).
std::complex<double> scaled_transform(double s) {
  if (s < kSmallest) return 1;
  if (s > 700) {  // Ei overflows.
    const double r = 1 / s;
    return -r * (1 + r * (2 + r * (6 + r * 24)));
  }
  const double damped = s * std::exp(-s);
  return {1 - damped * boost::math::expint(s, InDoubles()), kPi * damped};
}

}  // namespace

std::vector<EqualShares> tally_shares(std::vector<double> shares) {
  std::sort(shares.begin(), shares.end());
  std::vector<EqualShares> tally;
  for (const double share : shares) {
    if (share == 0) continue;
    if (tally.empty() || tally.back().share != share) {
      tally.push_back({share, 0});
    }
    ++tally.back().count;
  }
  return tally;
}

// Inverts the Laplace transform along its cut, in the variable u = x t.
double exact_upper_tail(double x, const std::vector<EqualShares>& shares) {
  if (x <= 1) return 1;
  const auto integrand = [&](double u) {
    const double t = u / x;
    double log_size = -(x - 1) * t;
    double angle = 0;
    for (const auto& [share, count] : shares) {
      const std::complex<double> factor = scaled_transform(share * t);
      log_size += count * std::log(std::norm(factor)) / 2;
      angle += count * std::arg(factor);
    }
    return std::exp(log_size) * std::sin(angle) / (kPi * u);
  };
  static boost::math::quadrature::exp_sinh<double> rule(10);
  double error = 0;
  double swing = 0;
  const double area = rule.integrate(integrand, 1e-12, &error, &swing);
  return swing > kMostCancellation ? 1 : std::min(area, 1.0);
}

}  // namespace quasifit::hmp
