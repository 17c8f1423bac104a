#include "solve/iterate.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "solve/anderson.h"
#include "solve/conditioning.h"
#include "solve/step_control.h"

namespace quasifit {
namespace {

constexpr int kMostBasisRounds = 4;
constexpr int kEdgeIterations = 5;

double largest(const Vector& x) {
  return x.size() > 0 ? x.cwiseAbs().maxCoeff() : 0;
}

class Iteration {
 public:
  Iteration(Model& model, Basis& basis, const Control& control)
      : model_(model),
        basis_(basis),
        control_(control),
        traits_(model.traits()),
        fixed_(basis.aliased) {
    std::fill(fixed_.end() - control.held, fixed_.end(), 1);
  }

  Solution run(const Vector& start, const Matrix& stale) {
    solution_.step.setZero(start.size());
    const bool reuse = stale.size() > 0 && (traits_.linear || worth_reusing());
    if (reuse) {
      metric_ = Cholesky(stale, fixed_, control_.runtime);
      if (traits_.linear) solution_.information = stale;
    }
    move_to(start, reuse ? Curvature::none : Curvature::expected);
    std::optional<Status> status;
    if (!point_.summary.valid) status = Status::invalid_start;
    while (!status) status = next();
    solution_.status = *status;
    solution_.coordinates = std::move(point_.coordinates);
    if (status == Status::converged && !step_taken_)
      solution_.coordinates += solution_.step;
    return std::move(solution_);
  }

 private:
  bool worth_reusing() const { return traits_.curvature_cost > 1.2; }
  bool fresh() const { return point_.curvature != Curvature::none; }

  void move_to(const Vector& coordinates, Curvature curvature) {
    point_ = evaluate(model_, basis_, coordinates, curvature, control_.stride);
  }

  std::optional<Status> next() {
    if (fresh() && !refresh_metric()) return Status::stalled;
    measure_step();
    if (!std::isfinite(decrement_)) return Status::stalled;
    if (control_.report) {
      control_.report(solution_.iterations, std::sqrt(decrement_ / scale_));
    }
    control_.runtime.poll();
    if ((fresh() || traits_.linear) && finished()) return conclude();
    if (const auto reason = reason_to_stop()) return reason;
    const bool moved =
        control_.longest_step > 0 ? advance_by_merit() : advance();
    return moved ? std::nullopt : std::optional(Status::stalled);
  }

  // What is reported is the expected information at the solution.
  Status conclude() {
    if (point_.curvature == Curvature::observed) {
      move_to(point_.coordinates + solution_.step, Curvature::expected);
      step_taken_ = true;
      if (!refresh_metric()) return Status::stalled;
    }
    return metric_.complete() ? Status::converged : Status::stalled;
  }

  // Factors the point's information, first improving the basis if need be.
  bool refresh_metric() {
    if (!traits_.approximate) anderson_.forget();
    for (int round = 0; point_.summary.valid; ++round) {
      metric_ = Cholesky(point_.summary.information, fixed_, control_.runtime);
      Vector coordinates = point_.coordinates;
      const bool observed = point_.curvature == Curvature::observed;
      if (observed && metric_.complete()) return true;
      if (observed && metric_.indefinite()) solution_.concave = false;
      // Near an edge the observed information is definite but badly scaled.
      if (round < kMostBasisRounds && !(observed && metric_.indefinite()) &&
          improve_basis(point_.summary.information, metric_, basis_,
                        coordinates)) {
        anderson_.forget();
        move_to(coordinates, point_.curvature);
      } else if (observed) {
        move_to(coordinates, Curvature::expected);
      } else {
        solution_.information = std::move(point_.summary.information);
        return true;
      }
    }
    return false;
  }

  // The Newton decrement is the step's squared length in units of the
  // information. `scale_` has the same units, and unlike Pearson's statistic no
  // single outlier can inflate it.
  void measure_step() {
    const Summary& at = point_.summary;
    previous_ = {decrement_, largest(solution_.step)};
    solution_.step = metric_.solve(at.score);
    decrement_ = std::max(at.score.dot(solution_.step), 0.0);
    const double root_weight = std::sqrt(std::max(at.weight, kSmallest));
    const double typical = at.absolute_score / root_weight;
    const double rounding = at.magnitude / root_weight +
                            metric_.length_of_terms(point_.coordinates);
    const double allowed = control_.epsilon * typical + kEpsilon * rounding;
    scale_ = std::max(typical * typical, kSmallest);
    tolerance_ = allowed * allowed;
    idle_ = decrement_ < 0.9 * best_ ? 0 : idle_ + 1;
    best_ = std::min(best_, decrement_);
  }

  // Rows of small weight barely show in the decrement, so the step must also
  // be small in every coordinate, unless rounding has ended all progress.
  bool finished() {
    const double relative = std::clamp(1e3 * control_.epsilon, 1e-7, 0.1);
    solution_.settled =
        largest(solution_.step) <= relative * largest(point_.coordinates);
    return (decrement_ <= tolerance_ && solution_.settled) || stagnant();
  }

  bool stagnant() const {
    return decrement_ <= tolerance_
               ? idle_ >= 2
               : idle_ >= 4 && decrement_ <= 1e6 * tolerance_;
  }

  std::optional<Status> reason_to_stop() const {
    if (control_.stop_at_edge && edge_iterations_ >= kEdgeIterations) {
      return Status::at_edge;
    }
    if (costly_iterations_ >= control_.max_iterations) {
      return Status::iteration_limit;
    }
    if (control_.patience > 0 && costly_iterations_ >= control_.patience &&
        largest(solution_.step) > 0.5 * previous_.step) {
      return Status::drifting;
    }
    return std::nullopt;
  }

  // Reuses the metric while the passes that this would still take cost less
  // than a new one, and asks for the expected information when the end is near.
  Curvature plan() {
    if (traits_.linear) return Curvature::none;
    // Newton's method converges quadratically.
    double rate = decrement_ / scale_;
    if (!fresh() || traits_.approximate) {
      rate = solution_.iterations > 0 ? decrement_ / previous_.decrement : 0.01;
    }
    const double cost = traits_.curvature_cost;
    if (decrement_ * std::min(rate * cost, 1.0) <= tolerance_ || stagnant()) {
      // Once that guess has failed, scoring may never confirm the end.
      const bool guessed_before = std::exchange(guessed_end_, true);
      return guessed_before && traits_.has_observed ? Curvature::observed
                                                    : Curvature::expected;
    }
    const double passes = std::log(tolerance_ / decrement_) / std::log(rate);
    if (worth_reusing() && rate < 0.5 && passes < cost + 1) {
      return Curvature::none;
    }
    return traits_.has_observed && solution_.iterations > 0
               ? Curvature::observed
               : Curvature::expected;
  }

  bool advance() {
    LineSearch search{model_, basis_, control_.stride, plan(),
                      1e3 * tolerance_};
    if (control_.epsilon > 1e-8) search.negligible = 0;
    std::optional<Point> moved;
    if (traits_.approximate || search.curvature == Curvature::none ||
        !fresh()) {
      const Vector better =
          anderson_.accelerate(point_.coordinates, solution_.step, metric_);
      if (anderson_.has_memory()) moved = search.attempt(point_, better);
      if (anderson_.has_memory() && !moved) anderson_.forget();
    }
    if (!moved) moved = search.backtrack(point_, solution_.step);
    edge_iterations_ += static_cast<int>(search.met_invalid);
    ++solution_.iterations;
    costly_iterations_ +=
        static_cast<int>(traits_.linear || search.curvature != Curvature::none);
    if (moved) {
      point_ = std::move(*moved);
    } else if (point_.curvature != Curvature::expected) {
      ++costly_iterations_;
      move_to(point_.coordinates, Curvature::expected);
    } else {
      return false;
    }
    return true;
  }

  bool advance_by_merit() {
    const MeritSearch search{model_,  basis_,     fixed_,
                             metric_, decrement_, control_.longest_step};
    const Vector better =
        anderson_.accelerate(point_.coordinates, solution_.step, metric_);
    std::optional<Point> moved;
    if (anderson_.has_memory()) moved = search.attempt(point_, better);
    if (!moved) {
      anderson_.restart();
      moved = search.backtrack(point_, solution_.step);
    }
    ++solution_.iterations;
    ++costly_iterations_;
    if (moved) point_ = std::move(*moved);
    return moved.has_value();
  }

  Model& model_;
  Basis& basis_;
  const Control& control_;
  const Traits traits_;
  Flags fixed_;
  Point point_;
  Cholesky metric_;
  Anderson anderson_;
  Solution solution_;
  double decrement_ = kInfinity;
  double scale_ = 1;
  double tolerance_ = 0;
  double best_ = kInfinity;
  struct {
    double decrement;
    double step;
  } previous_ = {kInfinity, kInfinity};
  bool guessed_end_ = false;
  bool step_taken_ = false;
  int idle_ = 0;  // iterations since the decrement last fell
  int costly_iterations_ = 0;
  int edge_iterations_ = 0;
};

}  // namespace

Solution iterate(Model& model, Basis& basis, const Vector& start,
                 const Control& control, const Matrix& stale) {
  return Iteration(model, basis, control).run(start, stale);
}

}  // namespace quasifit
