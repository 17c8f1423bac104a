#ifndef QUASIFIT_GLM_JEFFREYS_H
#define QUASIFIT_GLM_JEFFREYS_H

#include <utility>

#include "solve/cholesky.h"
#include "solve/model.h"

namespace quasifit {

// Adds delta log det(information) to a model's objective.
class JeffreysModel : public Model {
 public:
  JeffreysModel(Model& plain, double delta, Runtime runtime)
      : plain_(plain), delta_(delta), runtime_(std::move(runtime)) {}

  Traits traits() const override {
    Traits traits;
    traits.rows = plain_.traits().rows;
    traits.has_objective = plain_.traits().has_objective;
    traits.approximate = true;
    return traits;
  }

  Summary summarise(const Basis& basis, const Request& request) override {
    Request own = request;
    own.curvature = Curvature::expected;
    Summary summary = plain_.summarise(basis, own);
    if (!summary.valid || basis.columns() == 0) return summary;
    const Cholesky factor(summary.information, basis.aliased, runtime_);
    summary.valid = factor.complete();
    if (!summary.valid) return summary;
    own.curvature = Curvature::none;
    own.leverage_metric = factor.inverse();
    const Summary penalty = plain_.summarise(basis, own);
    summary.valid = penalty.valid;
    summary.objective += delta_ * factor.log_determinant();
    summary.score += delta_ * penalty.score;
    // At the root the two scores cancel, and this is the size of the second.
    summary.magnitude += delta_ * static_cast<double>(basis.rank());
    return summary;
  }

 private:
  Model& plain_;
  double delta_;
  Runtime runtime_;
};

}  // namespace quasifit

#endif
