// What one read of the response and the weights can tell.
#ifndef QUASIFIT_GLM_RESPONSE_H
#define QUASIFIT_GLM_RESPONSE_H

#include "kernel/elementary.h"
#include "kernel/runtime.h"

namespace quasifit {

struct Response {
  Index rows;
  const double* y;
  const double* weights;  // may be null
};

// Of the rows with positive weight. The sums are not finite if a response or a
// weight is not.
struct ResponseSurvey {
  double rows = 0;
  double weight = 0;
  double weighted_sum = 0;
  double fractional = 0;  // rows whose y is not a whole number
  double lowest = kInfinity;
  double highest = -kInfinity;
  double above_zero = kInfinity;    // the least positive y
  double below_one = kInfinity;     // the least positive 1 - y
  double least_weight = kInfinity;  // of all rows
};

ResponseSurvey survey_response(const Response& response);

// The log-likelihoods at mu = y, which are NaN if a count is not whole.
double saturated_poisson(const Response& response);
// `trials` may be null, and is then the weight.
double saturated_binomial(const Response& response, const double* trials);

// The weighted sum of log y.
double sum_of_logs(const Response& response);

}  // namespace quasifit

#endif
