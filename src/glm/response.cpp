#include "glm/response.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "kernel/dispatch.h"

namespace quasifit {
namespace {

// Calls sums.add(y, w) on packs of rows, in which the padding has no weight.
template <int W, class Sums>
QUASIFIT_INLINE void add_rows(const Response& response, Sums& sums) {
  const auto [rows, y, weights] = response;
  Index i = 0;
  for (; i + W <= rows; i += W) {
    sums.add(Pack<W>::load(y + i),
             weights != nullptr ? Pack<W>::load(weights + i) : 1.0);
  }
  double last_y[W] = {};
  double last_weight[W] = {};
  for (Index k = 0; i + k < rows; ++k) {
    last_y[k] = y[i + k];
    last_weight[k] = weights != nullptr ? weights[i + k] : 1;
  }
  sums.add(Pack<W>::load(last_y), Pack<W>::load(last_weight));
}

template <int W>
QUASIFIT_INLINE double least(const Pack<W>& values) {
  double lanes[W];
  values.store(lanes);
  return *std::min_element(lanes, lanes + W);
}

struct Survey {
  template <int W>
  struct Sums {
    using P = Pack<W>;
    P rows, weight, weighted_sum, fractional;
    P lowest, negated_highest, above_zero, below_one, least_weight;

    QUASIFIT_INLINE void add(const P& any_y, const P& w) {
      const Mask<W> unused = is_zero(w);
      const P y = select(unused, 0.0, any_y);
      const P whole = (abs(y) + 0x1p52) - 0x1p52;
      rows += select(unused, P(0.0), 1.0);
      weight += w;
      weighted_sum += w * y;
      fractional += select(is_zero(whole - abs(y)), P(0.0), 1.0);
      lowest = min(lowest, select(unused, kInfinity, y));
      negated_highest = min(negated_highest, select(unused, kInfinity, -y));
      above_zero = min(above_zero, select(less(0.0, y), y, kInfinity));
      below_one = min(below_one, select(less(y, 1.0), 1.0 - y, kInfinity));
      least_weight = min(least_weight, w);
    }
  };

  template <int W>
  QUASIFIT_INLINE static ResponseSurvey run(const Response& response) {
    Sums<W> s{0.0,       0.0,       0.0,       0.0,      kInfinity,
              kInfinity, kInfinity, kInfinity, kInfinity};
    add_rows<W>(response, s);
    return {sum(s.rows),         sum(s.weight),      sum(s.weighted_sum),
            sum(s.fractional),   least(s.lowest),    -least(s.negated_highest),
            least(s.above_zero), least(s.below_one), least(s.least_weight)};
  }
};

struct SumOfLogs {
  template <int W>
  struct Sums {
    Pack<W> total;
    QUASIFIT_INLINE void add(const Pack<W>& y, const Pack<W>& w) {
      total += w * log(y);
    }
  };

  template <int W>
  QUASIFIT_INLINE static double run(const Response& response) {
    Sums<W> sums{0.0};
    add_rows<W>(response, sums);
    return sum(sums.total);
  }
};

// log(k^k e^-k / k!), or NaN if k is not within 1e-7 of a whole number.
double log_poisson_mode(double k) {
  static const auto table = [] {
    std::array<double, 128> values{};
    for (std::size_t i = 1; i < values.size(); ++i) {
      const auto count = static_cast<double>(i);
      values[i] = count * std::log(count) - count - std::lgamma(count + 1);
    }
    return values;
  }();
  const double whole = (k + 0x1p52) - 0x1p52;
  if (!(std::abs(k - whole) <= 1e-7 * std::max(1.0, k))) return kNaN;
  if (whole < table.size()) return table[static_cast<std::size_t>(whole)];
  // Stirling's series.
  return -std::log(2 * kPi * whole) / 2 -
         (1 - 1 / (30 * whole * whole)) / (12 * whole);
}

}  // namespace

ResponseSurvey survey_response(const Response& response) {
  return dispatch<Survey>(response);
}

double sum_of_logs(const Response& response) {
  return dispatch<SumOfLogs>(response);
}

double saturated_poisson(const Response& response) {
  double total = 0;
  for (Index i = 0; i < response.rows; ++i) {
    const double w = response.weights != nullptr ? response.weights[i] : 1;
    if (w > 0) total += w * log_poisson_mode(response.y[i]);
  }
  return total;
}

double saturated_binomial(const Response& response, const double* trials) {
  double total = 0;
  for (Index i = 0; i < response.rows; ++i) {
    const double w = response.weights != nullptr ? response.weights[i] : 1;
    const double m = trials != nullptr ? trials[i] : w;
    if (w <= 0) continue;
    const double successes = m * response.y[i];
    total += w / m *
             (log_poisson_mode(successes) + log_poisson_mode(m - successes) -
              log_poisson_mode(m));
  }
  return total;
}

}  // namespace quasifit
