// The law of the sum of w / p for independent, uniform p-values.
#ifndef QUASIFIT_HMP_EXACT_LAW_H
#define QUASIFIT_HMP_EXACT_LAW_H

#include <vector>

namespace quasifit::hmp {

// `count` tests that each have the weight `share`.
struct EqualShares {
  double share;
  double count;
};

// Merges equal weights, which then cost as much as one, and drops zeros.
std::vector<EqualShares> tally_shares(std::vector<double> shares);

// P(sum > x), for weights that add up to 1. Within 1e-6 of 1 it may give 1.
double exact_upper_tail(double x, const std::vector<EqualShares>& shares);

}  // namespace quasifit::hmp

#endif
