// One pass over the candidates, for each one's score statistic and p-value.
#ifndef QUASIFIT_COLLINEARITY_SCAN_H
#define QUASIFIT_COLLINEARITY_SCAN_H

#include <functional>

#include "collinearity/laws.h"
#include "collinearity/projection.h"

namespace quasifit::collinearity {

// What turns a score z = u'r into a saddlepoint p-value.
struct Calibration {
  const Law* law = nullptr;
  // With g the sum of u^2 times these, the law is met by z sqrt(1 - g) if
  // `dispersion` is zero, and otherwise by z / sqrt(max(dispersion, g)).
  const double* guard = nullptr;
  double dispersion = 0;
  // What one count adds to the score of a candidate whose value is 1, if that
  // puts scores on a lattice. Otherwise zero.
  double lattice_step = 0;
};

// One value for each candidate. `log_p` is used only if there is a law.
struct Scores {
  int* status;
  double* score;
  // u times a fixed, patternless vector: with the score, it tells copies apart.
  double* signature;
  double* log_p;
};

// Called on the calling thread, with the number of candidates reached.
using Report = std::function<void(Index)>;

// `residuals` are orthogonal to the null space.
void scan(const Problem& problem, const double* residuals,
          const Calibration& calibration, const Scores& out,
          const Runtime& runtime, const Report& report);

// For each candidate, the first (from 1) whose direction is the same up to
// sign; 0 if its cosine is NaN.
void find_originals(const double* cosine, const double* signature, Index count,
                    int* original);

}  // namespace quasifit::collinearity

#endif
