#ifndef QUASIFIT_SOLVE_ANDERSON_H
#define QUASIFIT_SOLVE_ANDERSON_H

#include <vector>

#include "solve/cholesky.h"

namespace quasifit {

// Anderson acceleration: recent steps reveal how the score's derivative
// differs from the matrix that the steps were solved with.
class Anderson {
 public:
  // Records the plain step from `point`, and returns a better one.
  Vector accelerate(const Vector& point, const Vector& step,
                    const Cholesky& metric);
  void forget() { history_.clear(); }
  // Forgets all but the last step.
  void restart() { history_.resize(1); }
  bool has_memory() const { return history_.size() > 1; }

 private:
  struct Iterate {
    Vector point;
    Vector step;
  };
  std::vector<Iterate> history_;  // newest first
};

}  // namespace quasifit

#endif
