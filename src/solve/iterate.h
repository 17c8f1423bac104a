// The one scoring iteration.
#ifndef QUASIFIT_SOLVE_ITERATE_H
#define QUASIFIT_SOLVE_ITERATE_H

#include <functional>

#include "solve/cholesky.h"
#include "solve/model.h"

namespace quasifit {

enum class Status {
  converged,
  invalid_start,
  iteration_limit,
  stalled,   // no step improves the fit, or the information is singular
  drifting,  // steps have stopped shrinking: perhaps separation
  at_edge,   // steps keep leaving the valid region
};

struct Control {
  // The last step's size, relative to a typical working residual.
  double epsilon = 1e-10;
  int max_iterations = 100;  // counting those that compute the information
  int patience = 0;          // if positive, iterations before `drifting`
  bool stop_at_edge = false;
  Index held = 0;    // this many last columns keep their starting coordinates
  Index stride = 1;  // fit a subsample
  Runtime runtime;
  // Hears the iteration count and the step's size.
  std::function<void(int, double)> report;
  // If positive, the score is no objective's gradient: steps are judged by
  // their merit, and are at most this long in units of the information.
  double longest_step = 0;
};

struct Solution {
  Status status = Status::invalid_start;
  Vector coordinates;
  Vector step;           // the last plain step
  Matrix information;    // expected, if converged
  bool settled = false;  // the step was small in every coordinate
  bool concave = true;   // as far as the iteration could see
  int iterations = 0;
};

// A `stale` information matrix, if not empty, serves for as long as it gives
// quick progress. The basis may be improved on the way, but keeps its rank.
Solution iterate(Model& model, Basis& basis, const Vector& start,
                 const Control& control, const Matrix& stale = {});

}  // namespace quasifit

#endif
