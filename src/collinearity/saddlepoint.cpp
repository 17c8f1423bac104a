#include "collinearity/saddlepoint.h"

#include <algorithm>
#include <cmath>

#include "collinearity/vectors.h"
#include "kernel/elementary.h"
#include "kernel/special.h"

namespace quasifit::collinearity {
namespace {

double log_normal_tail(double x) {
  if (x < 30) return std::log(std::erfc(x / std::sqrt(2.0)) / 2);
  return std::log(mills_ratio(Pack<2>(x)).lanes[0] / std::sqrt(2 * kPi)) -
         x * x / 2;
}

// Sums the series of the rows with |x| < limit.
struct PowerSums {
  template <int W>
  QUASIFIT_INLINE static void run(const Law& law, const double* x, Index rows,
                                  double limit, double* series) {
    Pack<W> sums[kSeriesOrder + 1] = {};
    for (Index i = 0; i < rows; i += W) {
      const auto value = Pack<W>::load(x + i);
      const Pack<W> small = select(less(abs(value), limit), value, 0.0);
      Pack<W> power = small;
      QUASIFIT_UNROLL
      for (Index k = 2; k <= kSeriesOrder; ++k) {
        power = power * small;
        sums[k] = mul_add(power, Pack<W>::load(law.series(k) + i), sums[k]);
      }
    }
    QUASIFIT_UNROLL
    for (Index k = 2; k <= kSeriesOrder; ++k) series[k] = sum(sums[k]);
  }
};

// Barndorff-Nielsen's r*, kept under the Chernoff bound exp(exponent).
double log_r_star_tail(double exponent, double t, double curvature) {
  const double w = std::sqrt(-2 * exponent);
  const double r_star = w + std::log(t * std::sqrt(curvature) / w) / w;
  return std::isfinite(r_star) ? std::min(log_normal_tail(r_star), exponent)
                               : exponent;
}

}  // namespace

double log_normal_tails(double z) {
  return std::log(2.0) + log_normal_tail(std::abs(z));
}

Saddlepoint::Saddlepoint(const Law& law, Index rows)
    : law_(law), rows_(rows), x_(rows, 2), exact_rows_(rows) {}

void Saddlepoint::split_rows(double reach) {
  reach_ = reach;
  const double limit = 1 / reach;
  const double* x = x_[0];
  dispatch<PowerSums>(law_, x, padded(rows_), limit, &series_[0]);
  int* rows = exact_rows_.data();
  Index count = 0;
  for (Index i = 0, n = rows_; i < n; ++i) {
    rows[count] = static_cast<int>(i);
    count += static_cast<Index>(std::abs(x[i]) >= limit);
  }
  for (Index k = 0; k < count; ++k) x_[1][k] = x[rows[k]];
  exact_count_ = count;
}

Cumulants Saddlepoint::evaluate(double t) {
  if (std::abs(t) > reach_) split_rows(1.5 * std::abs(t));
  Cumulants total = law_.evaluate({exact_rows_.data(), x_[1], exact_count_}, t);
  double power = 1;
  for (Index k = 2; k <= kSeriesOrder; ++k, power *= t) {
    const double term = series_[k] * power;
    total.value += term * t * t;
    total.slope += term * t * static_cast<double>(k);
    total.curvature += term * static_cast<double>(k * (k - 1));
  }
  return total;
}

// The tail beyond z, on the side of its sign. Every t gives a Chernoff bound,
// which is the answer if K'(t) = z has no root: z is then at the edge of the
// support, where the bound is exact, or past it.
double Saddlepoint::log_tail(double z, double negligible) {
  const double side = z < 0 ? -1 : 1;
  const double target = std::abs(z);
  double low = 0;
  double high = kInfinity;
  double bound = 0;
  double t = target;
  double last_t = 0;
  double last_curvature = 1;
  for (int iteration = 0; iteration < 200 && t < 1e9 * target; ++iteration) {
    const Cumulants k = evaluate(side * t);
    const double slope = side * k.slope;
    const double exponent = k.value - t * target;
    bound = std::min(bound, exponent);
    if (bound < negligible) break;
    (slope < target ? low : high) = t;
    // Above the root K' may be exponential, so the step is taken on its log.
    const double gap =
        slope < target ? target - slope : slope * std::log(target / slope);
    const double step = gap / k.curvature;
    // The last, small step needs no pass over the rows.
    if (std::abs(step) < (iteration == 0 ? 1e-9 : 1e-4) * t) {
      const double third = (k.curvature - last_curvature) / (t - last_t);
      return log_r_star_tail(exponent - gap * step / 2, t + step,
                             k.curvature + third * step);
    }
    last_t = t;
    last_curvature = k.curvature;
    if (high - low < 1e-14 * t) break;
    const double next = std::min(t + step, 3 * t);
    const double fallback = std::isinf(high) ? 3 * t : (low + high) / 2;
    t = next > low && next < high ? next : fallback;
  }
  return bound;
}

double Saddlepoint::log_tails(const double* u, double z) {
  // r* is 0 / 0 at the mean.
  if (std::abs(z) < 0.1) return log_normal_tails(z);
  times(u, law_.sensitivity(), padded(rows_), x_[0]);
  reach_ = 0;
  const double near = log_tail(z, -kInfinity);
  const double far = log_tail(-z, near - 20);
  const double larger = std::max(near, far);
  return std::min(0.0, larger + std::log1p(std::exp(-std::abs(near - far))));
}

}  // namespace quasifit::collinearity
