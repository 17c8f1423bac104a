// From a freshly surveyed basis to a solution: rank, a start, then iteration.
#ifndef QUASIFIT_SOLVE_START_H
#define QUASIFIT_SOLVE_START_H

#include "solve/iterate.h"

namespace quasifit {

struct Start {
  // With Origin::coordinates the fit starts at `coefficients`. From any origin,
  // held columns take their values from there.
  Origin origin = Origin::response;
  Vector coefficients;
};

// `plain` decides the rank and the start, and `target` is what is solved. They
// differ when `target` adds a penalty.
Solution solve(Model& plain, Model& target, Basis& basis, const Start& start,
               const Control& control);

}  // namespace quasifit

#endif
