// The correlation of two binary responses with a given odds ratio.
#ifndef QUASIFIT_GEE_ODDS_RATIO_H
#define QUASIFIT_GEE_ODDS_RATIO_H

#include <cmath>

#include "gee/clusters.h"

namespace quasifit {

// The textbook root of Plackett's quadratic cancels when a mean is near 0 or 1.
// Here every sum is of terms of one sign, or is squared.
class BinaryPair {
 public:
  BinaryPair(const RowDetail& a, const RowDetail& b, double odds_ratio)
      : excess_(odds_ratio - 1) {
    const double only_a = a.mu * b.complement;
    const double only_b = a.complement * b.mu;
    const double both = a.mu * b.mu;
    const double neither = a.complement * b.complement;
    const double discordant = only_a + only_b;
    const double concordant = both + neither;
    const double spread = a.deviation * b.deviation;
    const double tilt = odds_ratio * (only_a - only_b);
    root_ = std::sqrt(tilt * tilt + (both - neither) * (both - neither) +
                      2 * odds_ratio *
                          (discordant * concordant + 4 * spread * spread));
    correlation_ =
        2 * excess_ * spread / (odds_ratio * discordant + concordant + root_);
  }

  double correlation() const { return correlation_; }

  // Its derivative in the linear predictor of `moved`, one of the pair.
  double slope(const RowDetail& moved, const RowDetail& other) const {
    const double through_covariance =
        (moved.complement - moved.mu) * other.deviation / moved.deviation -
        correlation_ * (other.complement - other.mu);
    return moved.slope * excess_ * through_covariance / root_ -
           correlation_ * moved.log_variance_slope / 2;
  }

 private:
  double excess_;
  double root_;
  double correlation_;
};

}  // namespace quasifit

#endif
