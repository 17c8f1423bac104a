// A model is whatever turns coordinates into a summary. Rows in memory, a
// penalty, clusters and data in parts all meet the one iteration here.
#ifndef QUASIFIT_SOLVE_MODEL_H
#define QUASIFIT_SOLVE_MODEL_H

#include "matrix/basis.h"
#include "matrix/dense.h"

namespace quasifit {

enum class Curvature { none, expected, observed };

// Where the linear predictor comes from. For all but the first, the score is
// the right-hand side of a regression whose solution starts a fit.
enum class Origin { coordinates, response, constant_mean, given_predictor };

struct Request {
  Vector coordinates;
  Curvature curvature = Curvature::expected;
  Origin origin = Origin::coordinates;
  Index stride = 1;  // summarise about one row in this many
  // If not empty, the inverse information: the score is then the gradient of
  // the information's log determinant.
  Matrix leverage_metric;
};

// Summaries of disjoint rows add.
struct Summary {
  bool valid = true;
  double objective = 0;  // the quasi-likelihood, to be maximised
  Vector score;
  Matrix information;  // empty without curvature
  // Sums over rows, which set the units of the convergence test: of the working
  // weight W, of |u| for the score term u, and of the size of what is rounded
  // in computing u.
  double weight = 0;
  double absolute_score = 0;
  double magnitude = 0;
};

struct Traits {
  Index rows = 0;
  bool has_objective = true;
  bool has_observed = false;  // observed information exists, and differs
  bool linear = false;        // the information never changes
  bool can_subsample = false;
  // The information only approximates the score's derivative, and nothing
  // better is on offer.
  bool approximate = false;
  // The cost of a summary with curvature, in summaries without.
  double curvature_cost = 1;
};

class Model {
 public:
  virtual ~Model() = default;
  virtual Traits traits() const = 0;
  virtual Summary summarise(const Basis& basis, const Request& request) = 0;
};

}  // namespace quasifit

#endif
