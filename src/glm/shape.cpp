#include "glm/shape.h"

#include <vector>

#include "matrix/sweep.h"

namespace quasifit {
namespace {

void add(const ShapeSums& part, ShapeSums& total) {
  total.df += part.df;
  total.g += part.g;
  total.g2 += part.g2;
  total.r2 += part.r2;
  total.r2g += part.r2g;
}

// The family has been evaluated, and score() holds the quadratic forms.
ShapeSums sum_rows(const TileValues& values, Index rows,
                   const ShapeSlope& slope) {
  const Means means = values.family.means();
  const Spread spread = values.family.spread();
  ShapeSums sums;
  for (Index i = 0; i < rows; ++i) {
    const double factor =
        values.prior_weight()[i] * spread.slope_over_variance[i];
    const double unfitted = 1 - factor * means.slope[i] * values.score()[i];
    const double residual = spread.residual[i];
    const double square =
        residual == 0 ? 0 : factor * residual * (residual / means.slope[i]);
    const double g = slope(means.mu[i]);
    add({unfitted, unfitted * g, unfitted * g * g, square, square * g}, sums);
  }
  return sums;
}

}  // namespace

ShapeSums sum_shape(const Data& data, const Family& family,
                    const ShapePoint& at, const Runtime& runtime) {
  struct alignas(128) Worker {
    TileValues values;
    ShapeSums sums;
  };
  Sweep sweep(data.design, family.permitted(runtime), family.batch_rows);
  std::vector<Worker> workers;
  workers.reserve(sweep.threads());
  for (int thread = 0; thread < sweep.threads(); ++thread) {
    workers.push_back({TileValues(sweep.capacity()), {}});
  }
  const auto visit = [&](const Tile& tile, int thread) {
    const TileValues& values = workers[thread].values;
    values.read(data, tile);
    values.predict(tile, at.coordinates);
    family.evaluate(values.family, tile.selection(), false);
    tile.quadratic_forms(at.inverse_information, values.score());
    add(sum_rows(values, tile.rows(), at.slope), workers[thread].sums);
  };
  ShapeSums total;
  sweep.run(at.basis, {}, std::cref(visit),
            {[&](int thread) { workers[thread].sums = {}; },
             [&](int thread) { add(workers[thread].sums, total); }});
  return total;
}

}  // namespace quasifit
