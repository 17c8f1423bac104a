#include "hmp/landau.h"

#include <boost/math/distributions/landau.hpp>
#include <cmath>

#include "kernel/elementary.h"

namespace quasifit::hmp {
namespace {

const boost::math::landau_distribution<double> kLandau;

// Boost covers the range between these. Outside it the law underflows, or
// Boost's arithmetic overflows, and the asymptotic forms are exact in doubles.
constexpr double kFarLeft = -5;
constexpr double kFarRight = 1e20;
constexpr double kFarLeftLogP = -600;

// P(X > x) tends to kRightTail / x.
constexpr double kRightTail = 2 / kPi;

// The left tail falls off as exp(-depth).
double depth_at(double x) { return std::exp(-x / kRightTail - 1) * kRightTail; }

// Saddlepoint series for log P(X < x) + depth, and log density + depth.
double left_probability_term(double depth) {
  const double r = 1 / depth;
  return std::log1p(r *
                    (-11.0 / 24 + r * (769.0 / 1152 - r * 680863 / 414720))) -
         (std::log(2 * kPi) + std::log(depth)) / 2;
}

double left_density_term(double depth) {
  const double r = 1 / depth;
  return std::log1p(r * (1.0 / 24 + r * (-23.0 / 1152 + r * 11237 / 414720))) +
         std::log(depth * (kPi / 8)) / 2;
}

double far_left_log(double x, double (*term)(double)) {
  const double depth = depth_at(x);
  return std::isinf(depth) ? -kInfinity : term(depth) - depth;
}

double far_left_quantile(double log_p) {
  if (std::isinf(log_p)) return -kInfinity;
  // Each step gains three digits or more.
  double depth = -log_p;
  for (int step = 0; step < 6; ++step) {
    depth = left_probability_term(depth) - log_p;
  }
  return -kRightTail * (1 + std::log(depth) - std::log(kRightTail));
}

double tail_area(double x, bool lower) {
  if (x > kFarRight) return lower ? 1 : kRightTail / x;
  if (x < kFarLeft) {
    return lower ? std::exp(far_left_log(x, left_probability_term)) : 1;
  }
  return lower ? cdf(kLandau, x) : cdf(complement(kLandau, x));
}

}  // namespace

double landau_density(double x, bool log) {
  if (x >= kFarLeft && x <= kFarRight) {
    return log ? std::log(pdf(kLandau, x)) : pdf(kLandau, x);
  }
  const double log_density = x < 0 ? far_left_log(x, left_density_term)
                                   : std::log(kRightTail) - 2 * std::log(x);
  return log ? log_density : std::exp(log_density);
}

double landau_probability(double x, Tail tail) {
  const double area = tail_area(x, tail.lower);
  if (!tail.log) return area;
  if (area > 0.5) return std::log1p(-tail_area(x, !tail.lower));
  return x < kFarLeft ? far_left_log(x, left_probability_term) : std::log(area);
}

double landau_quantile(double p, Tail tail) {
  const double log_area = tail.log ? p : std::log(p);
  if (!(log_area <= 0)) return kNaN;
  const double area = tail.log ? std::exp(p) : p;
  if (area > 0.5) {
    const double rest = tail.log ? std::abs(std::expm1(p)) : 1 - p;
    return landau_quantile(rest, {!tail.lower, false});
  }
  if (tail.lower) {
    return log_area < kFarLeftLogP ? far_left_quantile(log_area)
                                   : quantile(kLandau, area);
  }
  return area < 1 / kFarRight ? kRightTail / std::abs(area)
                              : quantile(complement(kLandau, area));
}

}  // namespace quasifit::hmp
