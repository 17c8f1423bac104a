#include "solve/step_control.h"

#include <cmath>
#include <utility>

namespace quasifit {
namespace {

// The least share of the gain that the slope promises.
constexpr double kSufficientGain = 0.1;
constexpr int kMostTrials = 60;
constexpr int kMostHalvings = 20;

// Rounding hides small gains, but not the slopes at both ends of a step
// (Hager and Zhang's approximate Wolfe condition).
bool objective_improves(const Summary& from, const Summary& to, double slope,
                        double end_slope) {
  const double gain = to.objective - from.objective;
  const double rounding =
      1e-12 * (std::abs(from.objective) +
               from.magnitude * from.magnitude / from.weight);
  if (std::abs(gain) > rounding) return gain >= kSufficientGain * slope;
  return (slope + end_slope) / 2 >= kSufficientGain * slope;
}

}  // namespace

Point evaluate(Model& model, const Basis& basis, Vector coordinates,
               Curvature curvature, Index stride) {
  Request request{
      std::move(coordinates), curvature, Origin::coordinates, stride, {}};
  Summary summary = model.summarise(basis, request);
  return {std::move(request.coordinates), curvature, std::move(summary)};
}

std::optional<Point> LineSearch::attempt(const Point& from,
                                         const Vector& step) {
  const double slope = from.summary.score.dot(step);
  if (!(slope >= -negligible)) return std::nullopt;
  Point to = evaluate(model, basis, from.coordinates + step, curvature, stride);
  if (!to.summary.valid) {
    met_invalid = true;
    return std::nullopt;
  }
  const double end_slope = to.summary.score.dot(step);
  bool improves = std::abs(slope) <= negligible && end_slope >= -4 * negligible;
  if (!improves && model.traits().has_objective) {
    improves = objective_improves(from.summary, to.summary, slope, end_slope);
  } else if (!improves && end_slope < 0) {
    // The gain is the integral of the slope, which this sum bounds from below
    // where the quasi-likelihood is concave.
    const Summary middle = evaluate(model, basis, from.coordinates + step / 2,
                                    Curvature::none, stride)
                               .summary;
    improves = middle.valid && middle.score.dot(step) + end_slope >= 0;
  } else {
    improves = true;
  }
  return improves ? std::optional(std::move(to)) : std::nullopt;
}

std::optional<Point> LineSearch::backtrack(const Point& from, Vector step) {
  for (int trial = 0; trial < kMostTrials; ++trial) {
    if (auto to = attempt(from, step)) return to;
    // A step from where the weights have vanished can be absurdly long.
    step *= trial < 8 ? 0.5 : trial < 30 ? 0.1 : 1e-8;
  }
  return std::nullopt;
}

Vector MeritSearch::capped(const Vector& step) const {
  const double length = metric.whiten(step).norm();
  return length > longest ? Vector(step * (longest / length)) : step;
}

double MeritSearch::merit_at(const Point& point) const {
  const Summary& at = point.summary;
  if (!at.valid) return kInfinity;
  const Cholesky factor(at.information, fixed);
  return factor.complete() ? at.score.dot(factor.solve(at.score)) : kInfinity;
}

std::optional<Point> MeritSearch::attempt(const Point& from,
                                          const Vector& step) const {
  // A step against the score heads for a root that scoring would run from.
  if (!(from.summary.score.dot(step) > 0)) return std::nullopt;
  Point to = evaluate(model, basis, from.coordinates + capped(step),
                      Curvature::expected, 1);
  return merit_at(to) < merit ? std::optional(std::move(to)) : std::nullopt;
}

// The way to a root can lead over higher merit, so a step also counts if the
// score at its end still points along it.
std::optional<Point> MeritSearch::backtrack(const Point& from,
                                            const Vector& step) const {
  Vector trial = capped(step);
  for (int halvings = 0; halvings < kMostHalvings; ++halvings, trial /= 2) {
    Point to = evaluate(model, basis, from.coordinates + trial,
                        Curvature::expected, 1);
    const double reached = merit_at(to);
    if (reached < merit ||
        (std::isfinite(reached) && to.summary.score.dot(trial) >= 0)) {
      return to;
    }
  }
  return std::nullopt;
}

}  // namespace quasifit
