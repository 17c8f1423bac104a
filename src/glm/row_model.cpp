#include "glm/row_model.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernel/dispatch.h"

namespace quasifit {
namespace {

// Each row's score term u = w (y - mu) mu' / V and weight W = w mu'^2 / V.
struct WorkingValues {
  template <int W>
  QUASIFIT_INLINE static void run(const TileValues* values, Index rows,
                                  bool exact_complement, bool observed,
                                  Summary* total) {
    using P = Pack<W>;
    const Means means = values->family.means();
    const Spread spread = values->family.spread();
    const double* eta = values->family.eta();
    const double* prior = values->prior_weight();
    double* scores = values->score();
    double* weights = values->weight();
    P deviance = 0.0, weight_sum = 0.0, absolute_score = 0.0, magnitude = 0.0;
    for (Index i = 0; i < rows; i += W) {
      const P w = P::load(prior + i);
      const P factor = w * P::load(spread.slope_over_variance + i);
      const P score = factor * P::load(spread.residual + i);
      P weight = factor * P::load(means.slope + i);
      P size = P::load(means.mu + i);
      if (exact_complement) size = size * P::load(means.complement + i);
      deviance += w * P::load(spread.deviance + i);
      weight_sum += weight;
      absolute_score += abs(score);
      magnitude += abs(factor * size) + weight * abs(P::load(eta + i));
      if (observed) {
        weight += score * (P::load(spread.log_variance_slope + i) -
                           P::load(means.bend + i));
      }
      score.store(scores + i);
      weight.store(weights + i);
    }
    total->objective -= sum(deviance) / 2;
    total->weight += sum(weight_sum);
    total->absolute_score += sum(absolute_score);
    total->magnitude += sum(magnitude);
  }
};

// The gradient of log det Z'WZ is Z' (h dlogW/deta), h being the leverage.
void score_log_determinant(const Tile& tile, const Matrix& inverse,
                           const TileValues& values) {
  const double* bend = values.family.means().bend;
  const double* log_variance_slope = values.family.spread().log_variance_slope;
  tile.quadratic_forms(inverse, values.score());
  for (Index i = 0; i < padded(tile.rows()); ++i) {
    values.score()[i] *= values.weight()[i];
    values.score()[i] *= 2 * bend[i] - log_variance_slope[i];
  }
}

// Turns the score into the right-hand side of the starting regression.
void score_working_response(Index rows, bool takes_step,
                            const TileValues& values) {
  for (Index i = 0; i < padded(rows); ++i) {
    const double predictor = values.family.eta()[i] - values.offset()[i];
    values.score()[i] =
        values.weight()[i] * predictor + (takes_step ? values.score()[i] : 0);
  }
}

void clear(Summary& summary, Index columns, bool curvature) {
  summary = {
      true, 0, std::move(summary.score), std::move(summary.information), 0,
      0,    0};
  summary.score.setZero(columns);
  if (curvature) summary.information.setZero(columns, columns);
}

void add(const Summary& part, bool curvature, Summary& total) {
  total.valid = total.valid && part.valid;
  total.objective += part.objective;
  total.score += part.score;
  if (curvature) total.information += part.information;
  total.weight += part.weight;
  total.absolute_score += part.absolute_score;
  total.magnitude += part.magnitude;
}

}  // namespace

Traits family_traits(const Family& family) {
  Traits traits;
  traits.has_objective = family.has_deviance;
  traits.has_observed = !family.canonical;
  traits.linear =
      family.canonical && family.variance->support() == Support::real;
  return traits;
}

RowModel::RowModel(const Data& data, const Family& family,
                   ConstantMean constant, const Runtime& runtime)
    : data_(data),
      family_(family),
      constant_(constant),
      sweep_(data.design, family.permitted(runtime), family.batch_rows),
      traits_(family_traits(family)),
      partial_(sweep_.threads()) {
  for (int thread = 0; thread < sweep_.threads(); ++thread) {
    values_.emplace_back(sweep_.capacity());
  }
  traits_.rows = data.design.rows();
  traits_.can_subsample = sweep_.subsample_pays();
  const auto n = static_cast<double>(traits_.rows);
  const auto p = static_cast<double>(data.design.columns);
  const double pass = n * (sweep_.read_cost() + (family.calls_host ? 200 : 0));
  // A small fit gains nothing from reusing its information.
  const double curvature = n * sweep_.gram_cost() + p * p * p / 8;
  if (curvature > 1e5) traits_.curvature_cost = 1 + curvature / (pass + p * p);
}

// A fit ends on a pass with the expected information, unless it is linear.
bool RowModel::records(const Request& request) const {
  return recorded_ != nullptr && request.origin == Origin::coordinates &&
         request.stride == 1 &&
         (traits_.linear || request.curvature == Curvature::expected);
}

bool RowModel::set_predictor(const Tile& tile, const Request& request,
                             const TileValues& values, bool& takes_step) const {
  if (request.origin == Origin::coordinates) {
    return values.predict(tile, request.coordinates);
  }
  double* eta = values.family.eta();
  takes_step = request.origin == Origin::given_predictor;
  if (request.origin == Origin::response &&
      family_.variance->support() != Support::unit) {
    for (Index i = 0; i < tile.rows(); ++i) {
      eta[i] = 0.9 * values.family.y()[i] + 0.1 * constant_.mu;
    }
    takes_step = family_.link->apply(eta, tile.rows());
  } else if (takes_step) {
    tile.gather(data_.given_predictor, constant_.eta, eta);
  }
  if (!takes_step) fill(constant_.eta, tile.rows(), eta);
  return Eigen::Map<const Vector>(eta, tile.rows()).allFinite();
}

void RowModel::add_tile(const Tile& tile, const Request& request,
                        const TileValues& values, Summary& total) const {
  const bool observed = request.curvature == Curvature::observed;
  const bool penalty = request.leverage_metric.size() > 0;
  bool takes_step = false;
  values.read(data_, tile);
  total.valid =
      set_predictor(tile, request, values, takes_step) &&
      family_.evaluate(values.family, tile.selection(), observed || penalty);
  if (!total.valid) return;
  if (records(request)) {
    std::copy_n(values.family.eta(), tile.rows(), recorded_ + tile.first());
  }
  // A family in R knows only the mean, whose rounding swamps a small 1 - mu.
  const bool exact_complement =
      family_.variance->support() == Support::unit && !family_.calls_host;
  dispatch<WorkingValues>(&values, padded(tile.rows()), exact_complement,
                          observed, &total);
  if (penalty) score_log_determinant(tile, request.leverage_metric, values);
  if (request.origin != Origin::coordinates) {
    score_working_response(tile.rows(), takes_step, values);
  }
  tile.add_transposed(values.score(), total.score.data());
  if (request.curvature != Curvature::none) {
    tile.add_gram(values.weight(), total.information);
  }
}

Summary RowModel::summarise(const Basis& basis, const Request& request) {
  const bool curvature = request.curvature != Curvature::none;
  const Index p = basis.columns();
  if (records(request)) recorded_at_ = request.coordinates;
  Summary total;
  bool first_block = true;
  const auto open = [&](int thread) { clear(partial_[thread], p, curvature); };
  const auto visit = [&](const Tile& tile, int thread) {
    Summary& part = partial_[thread];
    if (part.valid) add_tile(tile, request, values_[thread], part);
  };
  const auto merge = [&](int thread) {
    if (std::exchange(first_block, false)) {
      total = std::move(partial_[thread]);
    } else {
      add(partial_[thread], curvature, total);
    }
  };
  sweep_.run(basis, {request.stride, curvature}, std::cref(visit),
             {std::cref(open), std::cref(merge)});
  if (first_block) clear(total, p, curvature);
  if (curvature) {
    complete_gram(total.information);
  } else {
    total.information.resize(0, 0);
  }
  total.valid = total.valid &&
                std::isfinite(total.objective + total.weight + total.magnitude +
                              total.score.sum() + total.information.trace());
  return total;
}

}  // namespace quasifit
