#include "solve/start.h"

#include <algorithm>
#include <optional>

#include "solve/conditioning.h"

namespace quasifit {
namespace {

class Starter {
 public:
  Starter(Model& model, Basis& basis, const Start& start,
          const Control& control)
      : model_(model), basis_(basis), start_(start), control_(control) {}

  // The rank is decided with weights that no poor start can have distorted.
  bool rank() {
    for (const Origin origin : {Origin::response, Origin::constant_mean}) {
      ranked_from_ = origin;
      ranked_ = find_rank(model_, request(origin), basis_, control_.runtime);
      if (ranked_.summary.valid) return true;
    }
    return false;
  }

  // Tries the chosen origin, then the constant mean, which is valid more often.
  Solution solve(Model& target) {
    // The information that decided the rank can serve the first steps.
    const Matrix none;
    const bool near =
        target.traits().linear || start_.origin == Origin::response;
    Solution solution =
        iterate(target, basis_, coordinates(start_.origin), control_,
                near ? ranked_.summary.information : none);
    if (solution.status == Status::invalid_start &&
        start_.origin == Origin::response) {
      solution =
          iterate(target, basis_, coordinates(Origin::constant_mean), control_);
    }
    return solution;
  }

  Vector coordinates(Origin origin) {
    if (origin == Origin::coordinates) {
      return basis_.to_coordinates(start_.coefficients);
    }
    Vector found = Vector::Constant(basis_.columns(), kNaN);
    if (origin == ranked_from_ && iterated_ == 0) {
      found = ranked_.factor.solve(ranked_.summary.score);
    } else if (const Summary at = model_.summarise(basis_, request(origin));
               at.valid) {
      found = Cholesky(at.information, basis_.aliased, control_.runtime)
                  .solve(at.score);
    }
    // An iteration may change the basis, and so outdate the ranked summary.
    ++iterated_;
    if (control_.held == 0) return found;
    Vector coefficients = basis_.to_coefficients(found);
    coefficients.tail(control_.held) = start_.coefficients.tail(control_.held);
    return basis_.to_coordinates(coefficients);
  }

 private:
  Request request(Origin origin) const {
    return {{}, Curvature::expected, origin, control_.stride, {}};
  }

  Model& model_;
  Basis& basis_;
  const Start& start_;
  const Control& control_;
  RankedSummary ranked_;
  Origin ranked_from_ = Origin::response;
  int iterated_ = 0;
};

// A second, larger subsample refines the rough fit by one step. Its information
// is close enough for each pass to gain about two digits.
constexpr Index kFineStride = 4;

// One if a subsample would not be much smaller than the data.
Index subsample_stride(const Traits& traits, Index columns) {
  if (!traits.can_subsample || traits.linear) return 1;
  const Index wanted = std::max({Index{4096}, 20 * columns, traits.rows / 48});
  return traits.rows >= 4 * wanted ? traits.rows / wanted : 1;
}

// A rough fit to a subsample gives a start and an information matrix. It is
// abandoned if the subsample misses a rare column or is separated.
std::optional<Solution> solve_from_subsample(Model& plain, Model& target,
                                             Basis& basis, const Start& start,
                                             const Control& control) {
  const Index stride = subsample_stride(plain.traits(), basis.columns());
  if (stride == 1) return std::nullopt;
  const Control rough{1e-2, 8, 0, true, control.held, stride, control.runtime,
                      {}};
  Basis sampled = basis;
  Starter starter(plain, sampled, start, rough);
  if (!starter.rank() || sampled.rank() < basis.rank()) return std::nullopt;

  const bool given = start.origin == Origin::coordinates;
  Solution first;
  if (given) {
    first.coordinates = starter.coordinates(start.origin);
  } else {
    first = starter.solve(plain);
    if (first.status != Status::converged) return std::nullopt;
    first.information *= static_cast<double>(stride);
  }
  if (given || stride > 2 * kFineStride) {
    const Summary at = plain.summarise(sampled, {first.coordinates,
                                                 Curvature::expected,
                                                 Origin::coordinates,
                                                 kFineStride,
                                                 {}});
    if (!at.valid) return std::nullopt;
    first.information = at.information * kFineStride;
    if (!given && control.held == 0) {
      first.coordinates +=
          Cholesky(at.information, sampled.aliased, control.runtime)
              .solve(at.score);
    }
  }
  Solution solution =
      iterate(target, sampled, first.coordinates, control, first.information);
  if (solution.status == Status::invalid_start) return std::nullopt;
  basis = std::move(sampled);
  return solution;
}

}  // namespace

Solution solve(Model& plain, Model& target, Basis& basis, const Start& start,
               const Control& control) {
  if (auto quick = solve_from_subsample(plain, target, basis, start, control)) {
    return *std::move(quick);
  }
  Starter starter(plain, basis, start, control);
  return starter.rank() ? starter.solve(target) : Solution{};
}

}  // namespace quasifit
