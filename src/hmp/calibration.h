// From the total of a set to its p-value, adjusted for a family of tests.
#ifndef QUASIFIT_HMP_CALIBRATION_H
#define QUASIFIT_HMP_CALIBRATION_H

#include <cstdint>
#include <vector>

#include "hmp/exact_law.h"
#include "hmp/total.h"

namespace quasifit::hmp {

enum class Calibration : std::uint8_t { kLandau, kDirect, kExact, kWorstCase };

// The logarithm stays right when the value underflows.
struct Probability {
  double value;
  double log;
};

// min(1, weight / evidence)
Probability capped_ratio(double weight, Evidence evidence);

// What the calibrations need of a family's size. Slow enough to be kept.
struct SizeConstants {
  explicit SizeConstants(double size);

  double size;
  double landau_location;
  // The most by which dependence can make a harmonic mean too small.
  double worst_case_factor;
};

struct Family {
  SizeConstants constants;
  double weight;  // Of all its tests, in the units of the totals.
  std::vector<EqualShares> shares;  // Read by the exact calibration alone.

  Probability p_value(Evidence evidence, Calibration calibration) const;
  // The least evidence whose p-value is at most `alpha`, for alpha >= 1e-250.
  Evidence critical(double alpha, Calibration calibration) const;
};

}  // namespace quasifit::hmp

#endif
