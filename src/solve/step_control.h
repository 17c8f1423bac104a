// Deciding how much of a step to take.
#ifndef QUASIFIT_SOLVE_STEP_CONTROL_H
#define QUASIFIT_SOLVE_STEP_CONTROL_H

#include <optional>

#include "solve/model.h"

namespace quasifit {

struct Point {
  Vector coordinates;
  Curvature curvature = Curvature::none;
  Summary summary;
};

Point evaluate(Model& model, const Basis& basis, Vector coordinates,
               Curvature curvature, Index stride);

struct LineSearch {
  Model& model;
  const Basis& basis;
  Index stride;
  Curvature curvature;  // wanted at the new point
  double negligible;    // a slope under this needs only a valid point
  bool met_invalid = false;

  // The whole step, if it is an improvement.
  std::optional<Point> attempt(const Point& from, const Vector& step);
  // The first of ever shorter steps that is.
  std::optional<Point> backtrack(const Point& from, Vector step);
};

}  // namespace quasifit

#endif
