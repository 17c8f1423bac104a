#include "collinearity/laws.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "collinearity/vectors.h"
#include "kernel/elementary.h"
#include "kernel/products.h"

namespace quasifit::collinearity {
namespace {

// The Taylor coefficients of a function, from the constant on.
template <class Value>
using Series = std::array<Value, kSeriesOrder + 1>;

// The series of log(1 + c f) / c, for an f with no constant term.
template <class Value>
QUASIFIT_INLINE void log_series(const Series<double>& f, const Value& c,
                                Series<Value>& out) {
  for (Index k = 1; k <= kSeriesOrder; ++k) {
    Value known = 0.0;
    for (Index j = 1; j < k; ++j) {
      known += out[j] * (f[k - j] * static_cast<double>(j));
    }
    out[k] = f[k] - c * known * (1 / static_cast<double>(k));
  }
}

// The columns of a count law, padded with zeros.
struct CountColumns {
  Workspace values;
  // A count's own argument is theta = unit t x.
  double unit;

  const double* mean() const { return values[0]; }
  const double* shape() const { return values[1]; }
};

struct CountSeries {
  template <int W>
  QUASIFIT_INLINE static void run(const CountColumns& law, Index rows,
                                  const Workspace& out) {
    Series<double> growth = {1};
    for (Index k = 1; k <= kSeriesOrder; ++k) {
      growth[k] = growth[k - 1] * law.unit / static_cast<double>(k);
    }
    for (Index i = 0; i < rows; i += W) {
      Series<Pack<W>> terms;
      log_series(growth, Pack<W>::load(law.shape() + i), terms);
      for (Index k = 2; k <= kSeriesOrder; ++k) {
        (terms[k] * Pack<W>::load(law.mean() + i)).store(out[k - 1] + i);
      }
    }
  }
};

// K(theta) = mean (log(1 + shape (exp(theta) - 1)) / shape - theta)
struct CountCumulants {
  static constexpr Index kBatch = 64;

  template <int W>
  QUASIFIT_INLINE static Cumulants run(const CountColumns& law,
                                       const LawRows& rows, double t) {
    using P = Pack<W>;
    P value = 0.0, slope = 0.0, curvature = 0.0, outside = 0.0;
    for (Index first = 0; first < rows.count; first += kBatch) {
      const Index count = std::min(kBatch, rows.count - first);
      double means[kBatch], shapes[kBatch], xs[kBatch];
      for (Index i = 0; i < padded(count); ++i) {
        const Index k = first + std::min(i, count - 1);
        means[i] = law.mean()[rows.row[k]];
        shapes[i] = law.shape()[rows.row[k]];
        xs[i] = i < count ? rows.x[k] * law.unit : 0;
      }
      for (Index i = 0; i < count; i += W) {
        const P mean = P::load(means + i);
        const P shape = P::load(shapes + i);
        const P x = P::load(xs + i);
        const P theta = x * t;
        // A binomial count is at its largest long before this.
        const P capped = min(theta, 300.0);
        const P growth = expm1(capped);
        const P base = mul_add(shape, growth, 1.0);
        outside += select(less(base, 1e-14), P(1.0), P(0.0));
        value +=
            mean * ((log1p(shape * growth) + (theta - capped)) / shape - theta);
        const P inverse = 1.0 / base;
        const P spread = mean * (1.0 - shape) * x * inverse;
        slope += spread * growth;
        curvature += spread * x * ((growth + 1.0) * inverse);
      }
    }
    if (sum(outside) > 0) return {kInfinity, t * kInfinity, kInfinity};
    return {sum(value), sum(slope), sum(curvature)};
  }
};

class CountLaw : public Law {
 public:
  CountLaw(const Counts& counts, Index rows)
      : Law(rows), law_{Workspace(rows, 2), 0} {
    rescale(counts.mean, rows, 0, 1, law_.values[0]);
    double* shape = law_.values[1];
    rescale(counts.shape, rows, 0, 1, shape);
    // The Poisson is the limit at zero, and this is as near as rounding tells.
    std::replace(shape, shape + rows, 0.0, -1e-30);
    // Series are used out to a ninth of their radius of convergence.
    const double lowest = *std::min_element(shape, shape + rows);
    const double pole = lowest < 0 ? std::log1p(-1 / lowest) : kInfinity;
    law_.unit = std::min(kPi, pole) / 9;
    rescale(counts.scale, rows, 0, 1 / law_.unit, columns()[0]);
    dispatch<CountSeries>(law_, padded(rows), columns());
  }

  Cumulants evaluate(const LawRows& rows, double t) const override {
    return dispatch<CountCumulants>(law_, rows, t);
  }

 private:
  CountColumns law_;
};

// The cumulants of a draw from `values`. `top` maximises theta times a value.
struct SampleCumulants {
  template <int W>
  QUASIFIT_INLINE static Cumulants run(const double* values,
                                       const double* shares, Index rows,
                                       double theta, double top) {
    Pack<W> mass = 0.0, first = 0.0, second = 0.0;
    for (Index i = 0; i < rows; i += W) {
      const Pack<W> gap = Pack<W>::load(values + i) - top;
      const Pack<W> tilted =
          exp(max(gap * theta, -300.0)) * Pack<W>::load(shares + i);
      mass += tilted;
      first += tilted * gap;
      second += tilted * gap * gap;
    }
    const double total = sum(mass);
    const double shift = sum(first) / total;
    return {theta * top + std::log(total), top + shift,
            sum(second) / total - shift * shift};
  }
};

// Summing over the residuals for every row would cost n^2, so their cumulant
// function is tabulated, at knots that thin out as it straightens.
class EmpiricalLaw : public Law {
 public:
  EmpiricalLaw(const double* residuals, Index rows) : Law(rows) {
    const auto n = static_cast<double>(rows);
    const Workspace work(rows, 2);
    double* e = work[0];
    const double mean = std::accumulate(residuals, residuals + rows, 0.0) / n;
    rescale(residuals, rows, mean, 1, e);
    // Constant residuals, which need a null with no intercept, get signs.
    if (dot(e, e, rows) <= 1e-20 * n * mean * mean) {
      for (Index i = 0; i < rows; ++i) {
        e[i] = static_cast<double>(i % 2) - std::floor(n / 2) / n;
      }
    }
    const double deviation = std::sqrt(dot(e, e, rows) / n);
    const auto [lowest, highest] = std::minmax_element(e, e + rows);
    // In these units the residuals lie in [-1, 1], and well inside it if their
    // tails are short.
    const double unit = std::max({-*lowest, *highest, 6 * deviation});
    rescale(e, rows, 0, 1 / unit, e);
    lowest_ = *lowest;
    highest_ = *highest;
    std::fill_n(columns()[0], rows, unit / deviation);
    find_series(e, rows, work[1]);
    std::fill_n(work[1], rows, 1 / n);
    std::fill(work[1] + rows, work[1] + padded(rows), 0.0);
    tabulate(e, work[1], padded(rows));
  }

  Cumulants evaluate(const LawRows& rows, double t) const override {
    Cumulants total;
    for (Index i = 0; i < rows.count; ++i) {
      const double x = rows.x[i];
      const Cumulants own = look_up(x * t);
      total.value += own.value;
      total.slope += own.slope * x;
      total.curvature += own.curvature * x * x;
    }
    return total;
  }

 private:
  static constexpr Index kSide = 127;
  static constexpr double kBend = 8;

  // A quintic in theta - start, which matches K, K' and K'' at both ends.
  struct Piece {
    double start;
    std::array<double, 6> terms;
  };

  static double knot(Index k) {
    const double position = static_cast<double>(k) / (kSide + 1);
    return kBend * position / (1 - std::abs(position));
  }

  static Piece join(double start, double width, const Cumulants& a,
                    const Cumulants& b) {
    const double value =
        ((b.value - a.value) / width - a.slope) / width - a.curvature / 2;
    const double slope = (b.slope - a.slope) / width - a.curvature;
    const double bend = (b.curvature - a.curvature) / 2;
    return {start,
            {a.value, a.slope, a.curvature / 2,
             (10 * value - 4 * slope + bend) / width,
             (7 * slope - 15 * value - 2 * bend) / (width * width),
             (6 * value - 3 * slope + bend) / (width * width * width)}};
  }

  void find_series(const double* e, Index rows, double* powers) {
    Series<double> moments = {};
    std::copy_n(e, rows, powers);
    auto divisor = static_cast<double>(rows);
    for (Index k = 2; k <= kSeriesOrder; ++k) {
      divisor *= static_cast<double>(k);
      moments[k] = dot(powers, e, rows) / divisor;
      times(powers, e, rows, powers);
    }
    Series<double> terms;
    log_series(moments, 1.0, terms);
    for (Index k = 2; k <= kSeriesOrder; ++k) {
      fill(terms[k], rows, columns()[k - 1]);
    }
  }

  void tabulate(const double* e, const double* shares, Index rows) {
    const auto at = [&](Index k) {
      return dispatch<SampleCumulants>(e, shares, rows, knot(k),
                                       k < 0 ? lowest_ : highest_);
    };
    Cumulants last = at(-kSide);
    // Past the knots K is continued by lines that bound it from above.
    pieces_.push_back({knot(-kSide), {last.value, lowest_}});
    for (Index k = -kSide; k < kSide; ++k) {
      const Cumulants next = at(k + 1);
      pieces_.push_back(join(knot(k), knot(k + 1) - knot(k), last, next));
      last = next;
    }
    pieces_.push_back({knot(kSide), {last.value, highest_}});
  }

  Cumulants look_up(double theta) const {
    const double position = theta / (kBend + std::abs(theta));
    const auto k = static_cast<Index>((position + 1) * (kSide + 1));
    const Piece& piece = pieces_[std::clamp<Index>(k, 0, 2 * kSide + 1)];
    const auto& c = piece.terms;
    const double x = theta - piece.start;
    return {
        c[0] + x * (c[1] + x * (c[2] + x * (c[3] + x * (c[4] + x * c[5])))),
        c[1] + x * (2 * c[2] + x * (3 * c[3] + x * (4 * c[4] + x * 5 * c[5]))),
        2 * c[2] + x * (6 * c[3] + x * (12 * c[4] + x * 20 * c[5]))};
  }

  double lowest_ = 0;
  double highest_ = 0;
  std::vector<Piece> pieces_;
};

}  // namespace

Law::Law(Index rows) : columns_(rows, kSeriesOrder) {
  for (Index k = 0; k < kSeriesOrder; ++k) {
    std::fill(columns_[k] + rows, columns_[k] + padded(rows), 0.0);
  }
}

std::unique_ptr<Law> count_law(const Counts& counts, Index rows) {
  return std::make_unique<CountLaw>(counts, rows);
}

std::unique_ptr<Law> empirical_law(const double* residuals, Index rows) {
  return std::make_unique<EmpiricalLaw>(residuals, rows);
}

}  // namespace quasifit::collinearity
