#include "gee/gee_model.h"

#include "gee/moments.h"

namespace quasifit {

Vector run_pass(ClusterSweep& sweep, Pass pass, const Evaluation& at,
                const Matrix& inverse) {
  if (pass == Pass::moments) return sum_moments(sweep, at);
  if (pass == Pass::equations) return sum_equations(sweep, at);
  return sum_penalty_gradient(sweep, at, inverse);
}

Traits GeeModel::traits() const {
  Traits traits;
  traits.has_objective = false;
  traits.approximate = true;
  return traits;
}

Summary GeeModel::summarise(const Basis& basis, const Request& request) {
  const Evaluation at{basis, request.coordinates, association_};
  Summary summary;
  // The penalty is asked for straight after the equations at the same point.
  if (request.leverage_metric.size() > 0) {
    summary.score = run_(Pass::penalty_gradient, at, request.leverage_metric);
    summary.valid = summary.score.allFinite();
    return summary;
  }
  if (rules_) {
    const CorrelationEstimate estimate = estimate_correlation(
        *rules_, [&] { return run_(Pass::moments, at, {}); }, association_);
    held_ = estimate.held;
    summary.valid = estimate.valid;
    if (!summary.valid) return summary;
  }
  return to_summary(run_(Pass::equations, at, {}), basis.columns());
}

}  // namespace quasifit
