// What a link and a variance compute for a run of rows.
#ifndef QUASIFIT_FAMILY_VALUES_H
#define QUASIFIT_FAMILY_VALUES_H

#include "matrix/design.h"

namespace quasifit {

// Where a variance function lets the mean lie.
enum class Support { real, positive, unit };

// Logs and ratios stay finite and accurate far into the tails, where mu or
// 1 - mu underflows. That is why no linear predictor needs clamping.
struct Means {
  double* mu;
  double* slope;  // mu' = d mu / d eta
  double* bend;   // mu'' / mu'
  // Only for positive or unit support:
  double* log_mu;
  double* slope_over_mu;
  // Only for unit support:
  double* complement;  // 1 - mu
  double* log_complement;
  double* slope_over_complement;
};

struct Spread {
  double* residual;             // y - mu
  double* variance;             // V
  double* slope_over_variance;  // mu' / V
  double* log_variance_slope;   // d log V / d eta
  double* deviance;             // the unit deviance
};

struct Batch {
  Index rows;  // padded to whole packs
  // Whether `bend` and `log_variance_slope` are wanted. Functions written in R
  // skip them otherwise.
  bool derivatives;
  // The rows of the data, for a function that holds a value for each.
  Selection origin;
};

}  // namespace quasifit

#endif
