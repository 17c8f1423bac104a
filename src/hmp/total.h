// The sum of w / p over a set of tests, from which all its p-values follow.
#ifndef QUASIFIT_HMP_TOTAL_H
#define QUASIFIT_HMP_TOTAL_H

#include <algorithm>
#include <cmath>

#include "kernel/runtime.h"

namespace quasifit::hmp {

// A non-negative number of any size, in one double. Ordinary numbers are kept
// as they are, so they add at full speed and precision. A huge one is kept as
// minus its logarithm.
class Evidence {
 public:
  // No sum of terms under these bounds overflows.
  static constexpr double kLargestLog = 640;
  static constexpr double kSmallestP = 1e-277;

  Evidence() = default;
  // `code` is an ordinary number, or the code() of any Evidence.
  explicit Evidence(double code) : code_(code) {}
  static Evidence from_log(double log) {
    return Evidence(log < kLargestLog ? std::exp(log) : -log);
  }

  double code() const { return code_; }
  bool is_huge() const { return code_ < 0; }
  double log() const { return is_huge() ? -code_ : std::log(code_); }

  friend Evidence operator+(Evidence a, Evidence b) {
    if (!a.is_huge() && !b.is_huge()) return Evidence(a.code_ + b.code_);
    const double high = std::max(a.log(), b.log());
    const double low = std::min(a.log(), b.log());
    return from_log(std::isinf(high) ? high
                                     : high + std::log1p(std::exp(low - high)));
  }
  friend bool operator<(Evidence a, Evidence b) {
    return a.is_huge() || b.is_huge() ? a.log() < b.log() : a.code_ < b.code_;
  }

 private:
  double code_ = 0;
};

// Totals only ever add: a difference would lose every term beside a huge one.
struct Total {
  Index count = 0;
  double weight = 0;
  Evidence evidence;

  Total& operator+=(const Total& other) {
    count += other.count;
    weight += other.weight;
    evidence = evidence + other.evidence;
    return *this;
  }
  friend Total operator+(Total a, const Total& b) { return a += b; }

  bool reaches(Evidence critical) const { return !(evidence < critical); }
};

}  // namespace quasifit::hmp

#endif
