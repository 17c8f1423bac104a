#include "glm/fitted.h"

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "kernel/dispatch.h"
#include "matrix/sweep.h"

namespace quasifit {
namespace {

// Leaves the working residual in score(), and weights the deviance in place.
struct FinalValues {
  template <int W>
  QUASIFIT_INLINE static FittedTotals run(const TileValues* values,
                                          Index rows) {
    using P = Pack<W>;
    const Spread spread = values->family.spread();
    const double* slopes = values->family.means().slope;
    P deviance = 0.0, pearson = 0.0;
    for (Index i = 0; i < rows; i += W) {
      const P w = P::load(values->prior_weight() + i);
      const P factor = w * P::load(spread.slope_over_variance + i);
      const P residual = P::load(spread.residual + i);
      const P slope = P::load(slopes + i);
      const P working = select(is_zero(residual), 0.0, residual / slope);
      const P unit_deviance = w * P::load(spread.deviance + i);
      working.store(values->score() + i);
      (factor * slope).store(values->weight() + i);
      unit_deviance.store(spread.deviance + i);
      deviance += unit_deviance;
      pearson += select(is_zero(w), 0.0, factor * residual * working);
    }
    return {sum(deviance), sum(pearson)};
  }
};

void write(const Tile& tile, const double* from, double* to) {
  if (to != nullptr) std::copy_n(from, tile.rows(), to + tile.first());
}

void add(const FittedTotals& part, FittedTotals& total) {
  total.deviance += part.deviance;
  total.pearson += part.pearson;
}

// Calls visit(tile, scratch column) on every tile.
template <class Visit>
void for_each_tile(const Design& design, const Basis& basis,
                   const Runtime& runtime, Visit visit) {
  Sweep sweep(design, runtime);
  const Workspace scratch(sweep.capacity(), sweep.threads());
  sweep.run(basis, {}, [&](const Tile& tile, int thread) {
    visit(tile, scratch[thread]);
  });
}

// evaluate(tile, values) sets the family's values, once the response is read.
template <class Evaluate>
FittedTotals sweep_values(const Data& data, const Design& design,
                          const Basis& basis, const Family& family,
                          const FittedOutputs& out, const Runtime& runtime,
                          Evaluate evaluate) {
  struct alignas(128) Worker {
    TileValues values;
    FittedTotals totals;
  };
  Sweep sweep(design, family.permitted(runtime), family.batch_rows);
  std::vector<Worker> workers;
  workers.reserve(sweep.threads());
  for (int thread = 0; thread < sweep.threads(); ++thread) {
    workers.push_back({TileValues(sweep.capacity()), {}});
  }
  const auto visit = [&](const Tile& tile, int thread) {
    const TileValues& values = workers[thread].values;
    values.read(data, tile);
    evaluate(tile, values);
    add(dispatch<FinalValues>(&values, padded(tile.rows())),
        workers[thread].totals);
    write(tile, values.family.eta(), out.eta);
    write(tile, values.family.means().mu, out.mu);
    write(tile, values.score(), out.working_residual);
    write(tile, values.weight(), out.working_weight);
    write(tile, values.family.spread().deviance, out.deviance);
  };
  FittedTotals totals;
  sweep.run(basis, {}, std::cref(visit),
            {[&](int thread) { workers[thread].totals = {}; },
             [&](int thread) { add(workers[thread].totals, totals); }});
  return totals;
}

Design without_columns(const Design& design) {
  Design rows;
  rows.selection = design.selection;
  return rows;
}

}  // namespace

FittedTotals fitted_values(const Data& data, const Family& family,
                           const Basis& basis, const Vector& coordinates,
                           const FittedOutputs& out, const Runtime& runtime) {
  return sweep_values(data, data.design, basis, family, out, runtime,
                      [&](const Tile& tile, const TileValues& values) {
                        values.predict(tile, coordinates);
                        family.evaluate(values.family, tile.selection(), false);
                      });
}

FittedTotals values_at_predictor(const Data& data, const Family& family,
                                 const FittedOutputs& out,
                                 const Runtime& runtime) {
  FittedOutputs rest = out;
  rest.eta = nullptr;
  return sweep_values(data, without_columns(data.design), {}, family, rest,
                      runtime, [&](const Tile& tile, const TileValues& values) {
                        std::copy_n(out.eta + tile.first(), tile.rows(),
                                    values.family.eta());
                        family.evaluate(values.family, tile.selection(), false);
                      });
}

double deviance_at_mean(const Data& data, const Family& family, double mean,
                        const Runtime& runtime) {
  const Support support = family.variance->support();
  // On the boundary every response equals the mean.
  const bool on_boundary = (support != Support::real && mean == 0) ||
                           (support == Support::unit && mean == 1);
  if (on_boundary || !family.has_deviance) return 0;
  const auto identity = make_link("power", 1);
  const auto evaluate = [&](const Tile& tile, const TileValues& values) {
    fill(mean, tile.rows(), values.family.eta());
    family.evaluate_with(*identity, values.family, tile.selection(), false);
  };
  return sweep_values(data, without_columns(data.design), {}, family, {},
                      runtime, evaluate)
      .deviance;
}

void predict_rows(const Design& design, const Basis& basis,
                  const Matrix& coordinates, double* out,
                  const Runtime& runtime) {
  if (coordinates.rows() != basis.columns()) {
    throw std::invalid_argument("expected a coordinate for each column");
  }
  for_each_tile(design, basis, runtime, [&](const Tile& tile, double* scratch) {
    for (Index k = 0; k < coordinates.cols(); ++k) {
      tile.multiply(coordinates.col(k).data(), scratch);
      write(tile, scratch, out + k * design.rows());
    }
  });
}

void row_forms(const Design& design, const Basis& basis, const Matrix& metric,
               double* out, const Runtime& runtime) {
  for_each_tile(design, basis, runtime, [&](const Tile& tile, double* scratch) {
    tile.quadratic_forms(metric, scratch);
    write(tile, scratch, out);
  });
}

}  // namespace quasifit
