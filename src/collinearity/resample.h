// The candidates' squared cosines with resampled residuals.
#ifndef QUASIFIT_COLLINEARITY_RESAMPLE_H
#define QUASIFIT_COLLINEARITY_RESAMPLE_H

#include <vector>

#include "collinearity/scan.h"

namespace quasifit::collinearity {

// Lays out up to kPanelWidth columns as a panel. Unless they are signs, each is
// first made a unit vector orthogonal to the null space.
void pack_draws(const NullSpace& null, const double* columns, Index count,
                bool are_signs, float* panel);

struct Draws {
  std::vector<const float*> panels;
  // If given, the panels hold signs by which this unit vector is flipped.
  const double* flipped = nullptr;
  // Squared cosines of at least this are counted.
  double threshold = 0;
};

// For each draw, over some candidates.
struct Tally {
  std::vector<double> largest;
  std::vector<double> total;
  std::vector<double> beyond;

  explicit Tally(Index draws) : largest(draws), total(draws), beyond(draws) {}
};

// `chosen` numbers candidates that can be tested.
Tally resample(const Problem& problem, const Selection& chosen,
               const Draws& draws, const Runtime& runtime,
               const Report& report);

}  // namespace quasifit::collinearity

#endif
