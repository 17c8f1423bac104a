// Generalised estimating equations as a model for the one iteration.
#ifndef QUASIFIT_GEE_GEE_MODEL_H
#define QUASIFIT_GEE_GEE_MODEL_H

#include <functional>
#include <optional>
#include <utility>

#include "gee/correlation.h"
#include "gee/passes.h"

namespace quasifit {

enum class Pass { moments, equations, penalty_gradient };

// `inverse`, of the information, is read only by the penalty.
Vector run_pass(ClusterSweep& sweep, Pass pass, const Evaluation& at,
                const Matrix& inverse);

// run_pass() summed over all clusters, wherever they are.
using PassRunner =
    std::function<Vector(Pass pass, const Evaluation& at, const Matrix&)>;

// The correlation is estimated afresh at each point. The score is then a
// function of the coordinates alone, which is what acceleration needs.
class GeeModel : public Model {
 public:
  // Without rules, the association stays as it is.
  GeeModel(PassRunner run, Association association,
           std::optional<CorrelationRules> rules)
      : run_(std::move(run)),
        association_(std::move(association)),
        rules_(std::move(rules)) {}

  Traits traits() const override;
  Summary summarise(const Basis& basis, const Request& request) override;

  // Both are as at the last point summarised.
  const Association& association() const { return association_; }
  bool held() const { return held_; }

 private:
  PassRunner run_;
  Association association_;
  std::optional<CorrelationRules> rules_;
  bool held_ = false;
};

}  // namespace quasifit

#endif
