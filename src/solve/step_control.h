// Deciding how much of a step to take.
#ifndef QUASIFIT_SOLVE_STEP_CONTROL_H
#define QUASIFIT_SOLVE_STEP_CONTROL_H

#include <optional>

#include "solve/cholesky.h"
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

// For estimating equations that no objective lies behind. A point's merit is
// score' information^-1 score, which is zero at a root.
struct MeritSearch {
  Model& model;
  const Basis& basis;
  const Flags& fixed;
  const Cholesky& metric;  // of the information where the steps start
  double merit;            // there
  double longest;          // step, in that metric

  // The capped step, if it lowers the merit.
  std::optional<Point> attempt(const Point& from, const Vector& step) const;
  // The first of ever shorter steps that lowers it, or does not overshoot.
  std::optional<Point> backtrack(const Point& from, const Vector& step) const;

 private:
  Vector capped(const Vector& step) const;
  // Infinite at a point that cannot be used.
  double merit_at(const Point& point) const;
};

}  // namespace quasifit

#endif
