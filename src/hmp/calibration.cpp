#include "hmp/calibration.h"

#include <algorithm>
#include <boost/math/constants/constants.hpp>
#include <boost/math/tools/toms748_solve.hpp>
#include <cmath>

#include "hmp/landau.h"
#include "kernel/elementary.h"

namespace quasifit::hmp {
namespace {

constexpr double kLandauScale = kPi / 2;
// Under this, the Landau and exact p-values equal the direct one in doubles.
constexpr double kDirectIsExact = 1e-20;
// Above the worst-case factor of any family that R lets through.
constexpr double kFactorBound = 64;

// The sharp constant of Vovk and Wang (2020). It holds for unequal weights
// too: its dual bound is a sum of one concave function of each weight.
double vovk_wang_factor(double size) {
  if (size <= 2) return size;
  const auto equation = [size](double y) {
    return y - size * ((y + 1) * std::log1p(y) - y) / y;
  };
  std::uintmax_t steps = 100;
  const double y = boost::math::tools::toms748_solve(
                       equation, 1.0, kFactorBound * size,
                       boost::math::tools::eps_tolerance<double>(), steps)
                       .first;
  return (y + size) * (y + size) / ((y + 1) * size);
}

}  // namespace

Probability capped_ratio(double weight, Evidence evidence) {
  if (!evidence.is_huge()) {
    const double ratio = std::min(1.0, weight / evidence.code());
    if (ratio >= kSmallest) return {ratio, std::log(ratio)};
  }
  const double log = std::log(weight) - evidence.log();
  return {std::exp(log), log};
}

SizeConstants::SizeConstants(double size)
    : size(size),
      landau_location(std::log(size * kLandauScale) + 1 -
                      boost::math::double_constants::euler),
      worst_case_factor(vovk_wang_factor(size)) {}

Probability Family::p_value(Evidence evidence, Calibration calibration) const {
  if (calibration == Calibration::kWorstCase) {
    return capped_ratio(weight * constants.worst_case_factor, evidence);
  }
  const Probability direct = capped_ratio(weight, evidence);
  if (calibration == Calibration::kDirect || constants.size == 1 ||
      direct.value == 1 || direct.value < kDirectIsExact) {
    return direct;
  }
  const double x = 1 / direct.value;
  const double tail =
      calibration == Calibration::kExact
          ? exact_upper_tail(x, shares)
          : landau_probability((x - constants.landau_location) / kLandauScale,
                               {false, false});
  return tail > direct.value ? Probability{tail, std::log(tail)} : direct;
}

// Bisects to the last bit, so that a search and p_value() agree on a tie.
Evidence Family::critical(double alpha, Calibration calibration) const {
  double low = weight / alpha / 2;
  double high = weight / alpha * kFactorBound;
  while (std::nextafter(low, high) < high) {
    const double middle = (low + high) / 2;
    const bool enough = p_value(Evidence(middle), calibration).value <= alpha;
    (enough ? high : low) = middle;
  }
  return Evidence(high);
}

}  // namespace quasifit::hmp
