// Tail probabilities of a weighted sum of independent errors.
#ifndef QUASIFIT_COLLINEARITY_SADDLEPOINT_H
#define QUASIFIT_COLLINEARITY_SADDLEPOINT_H

#include <vector>

#include "collinearity/laws.h"

namespace quasifit::collinearity {

// log P(|N(0, 1)| > |z|)
double log_normal_tails(double z);

// Each thread needs its own.
class Saddlepoint {
 public:
  Saddlepoint(const Law& law, Index rows);

  // log P(|u'e| >= |z|), for a padded unit vector u.
  double log_tails(const double* u, double z);

 private:
  void split_rows(double reach);
  Cumulants evaluate(double t);
  double log_tail(double z, double negligible);

  const Law& law_;
  Index rows_;
  // The x of every row, and of the rows that the series does not cover.
  Workspace x_;
  std::vector<int> exact_rows_;
  Index exact_count_ = 0;
  // The sum of the other rows' series, which holds for |t| <= reach_.
  double series_[kSeriesOrder + 1] = {};
  double reach_ = 0;
};

}  // namespace quasifit::collinearity

#endif
