// A view of weighted p-values, and their totals over ranges and groups.
#ifndef QUASIFIT_HMP_P_VALUES_H
#define QUASIFIT_HMP_P_VALUES_H

#include <cstdint>
#include <vector>

#include "hmp/total.h"
#include "kernel/runtime.h"

namespace quasifit::hmp {

enum class Scale : std::uint8_t { kP, kLog, kNegLog10 };

// The tests from `begin` up to, but without, `end`.
struct Range {
  Index begin;
  Index end;
};

// A missing value adds nothing to a total. A value that is no p-value on its
// scale makes the total's weight NaN.
struct PValues {
  const double* values;
  const double* weights;  // In [0, 1]; null if all are 1.
  Index size;
  Scale scale;

  Total at(Index test) const {
    const double value = values[test];
    if (scale != Scale::kP || !(value >= Evidence::kSmallestP && value <= 1)) {
      return at_by_log(test);
    }
    return {1, weight(test), Evidence(weight(test) / value)};
  }
  Total sum(Range range) const;
  Total sum_all(const Runtime& runtime) const;

 private:
  double weight(Index test) const { return weights ? weights[test] : 1; }
  Total at_by_log(Index test) const;
};

// Pairs of a test and a set that holds it, both counted from 1 as in R. A set
// number under 1 stands for no set.
struct Membership {
  const int* tests;  // Null for 1, 2, 3, ...
  const int* sets;
  Index pairs;
  Index set_count;
};

std::vector<Total> sum_sets(const PValues& p, const Membership& membership);

// For non-empty ranges whose two ends never decrease. Reads each test at most
// twice, however much the ranges overlap.
void sum_sliding(const PValues& p, const Range* ranges, Index count,
                 Total* totals);

}  // namespace quasifit::hmp

#endif
