#include "family/variance.h"

#include <stdexcept>

#include "kernel/dispatch.h"
#include "kernel/elementary.h"

namespace quasifit {
namespace {

// One pack of rows, loading only what a variance asks for.
template <int W>
struct Rows {
  const double* response;
  const Means& means;
  Index first;

  QUASIFIT_INLINE Pack<W> of(const double* values) const {
    return Pack<W>::load(values + first);
  }
  QUASIFIT_INLINE Pack<W> y() const { return of(response); }
  QUASIFIT_INLINE Pack<W> mu() const { return of(means.mu); }
  QUASIFIT_INLINE Pack<W> complement() const { return of(means.complement); }
  QUASIFIT_INLINE Pack<W> over_mu() const { return of(means.slope_over_mu); }
  QUASIFIT_INLINE Pack<W> over_complement() const {
    return of(means.slope_over_complement);
  }
  // y - mu, without cancellation when both are near 1.
  QUASIFIT_INLINE Pack<W> unit_residual() const {
    return y() * complement() - (1.0 - y()) * mu();
  }
};

template <int W>
struct SpreadPack {
  Pack<W> residual;
  Pack<W> variance;
  Pack<W> slope_over_variance;
  Pack<W> log_variance_slope;
  Pack<W> half_deviance;
};

// log(y / mu), finite at y = 0 and right where mu has underflowed.
template <int W>
QUASIFIT_INLINE Pack<W> log_ratio(const Pack<W>& y, const Pack<W>& mu,
                                  const Pack<W>& log_mu) {
  constexpr double kTiny = 0x1p-800;
  constexpr double kLogTiny = -800 * 0.69314718055994530942;
  return log(max(y / max(mu, kTiny), kSmallest)) + max(kLogTiny - log_mu, 0.0);
}

template <int W>
QUASIFIT_INLINE Pack<W> log_ratio(const Pack<W>& y, const Rows<W>& at) {
  return log_ratio(y, at.mu(), at.of(at.means.log_mu));
}

template <int W>
QUASIFIT_INLINE Pack<W> log_complement_ratio(const Pack<W>& y,
                                             const Rows<W>& at) {
  return log_ratio(y, at.complement(), at.of(at.means.log_complement));
}

template <int W>
QUASIFIT_INLINE Pack<W> inside(const Pack<W>& distance, double margin) {
  return select(is_zero(distance), margin, distance);
}

// Finite at 0. Unlike log(y / mu), a difference of these stays accurate near 1.
template <int W>
QUASIFIT_INLINE Pack<W> log_proportion(const Pack<W>& y) {
  return log(max(y, kSmallest));
}

struct Constant {
  static constexpr Support kSupport = Support::real;

  template <int W>
  QUASIFIT_INLINE static SpreadPack<W> at(const Rows<W>& at, VarianceSettings) {
    const Pack<W> residual = at.y() - at.mu();
    return {residual, 1.0, at.of(at.means.slope), 0.0,
            0.5 * residual * residual};
  }
};

struct Linear {
  static constexpr Support kSupport = Support::positive;

  template <int W>
  QUASIFIT_INLINE static SpreadPack<W> at(const Rows<W>& at, VarianceSettings) {
    const Pack<W> residual = at.y() - at.mu();
    return {residual, at.mu(), at.over_mu(), at.over_mu(),
            at.y() * log_ratio(at.y(), at) - residual};
  }
};

struct Quadratic {
  static constexpr Support kSupport = Support::positive;

  template <int W>
  QUASIFIT_INLINE static SpreadPack<W> at(const Rows<W>& at,
                                          VarianceSettings settings) {
    const Pack<W> inverse = 1.0 / at.mu();
    const Pack<W> residual = at.y() - at.mu();
    const Pack<W> relative = select(is_zero(at.y()), 0.0, residual * inverse);
    return {residual, at.mu() * at.mu(), at.over_mu() * inverse,
            2.0 * at.over_mu(),
            relative - log_ratio(inside(at.y(), settings.margin), at)};
  }
};

// mu^p for any other p. expm1 keeps the deviance accurate near p = 1 and 2.
struct AnyPower {
  static constexpr Support kSupport = Support::positive;

  template <int W>
  QUASIFIT_INLINE static SpreadPack<W> at(const Rows<W>& at,
                                          VarianceSettings settings) {
    const double p = settings.parameter;
    const Pack<W> mu_over_variance = exp(at.of(at.means.log_mu) * (1 - p));
    const Pack<W> ratio = log_ratio(inside(at.y(), settings.margin), at);
    const Pack<W> first = expm1(min(ratio * (1 - p), 700.0)) * (1 / (1 - p));
    Pack<W> second = expm1(min(ratio * (2 - p), 700.0));
    if (p < 2) second = select(is_zero(at.y()), -1.0, second);
    return {
        at.y() - at.mu(), at.mu() / mu_over_variance,
        at.over_mu() * mu_over_variance, at.over_mu() * p,
        mu_over_variance * (at.y() * first - at.mu() * second * (1 / (2 - p)))};
  }
};

struct NegativeBinomial {
  static constexpr Support kSupport = Support::positive;

  template <int W>
  QUASIFIT_INLINE static SpreadPack<W> at(const Rows<W>& at,
                                          VarianceSettings settings) {
    const double k = settings.parameter;
    const Pack<W> inverse = 1.0 / (at.mu() + k);
    const Pack<W> residual = at.y() - at.mu();
    // log((y + k) / (mu + k)), from the smaller of the two so that it is
    // accurate for every k.
    const Pack<W> rise = log1p(abs(residual) / (min(at.y(), at.mu()) + k));
    return {residual, at.mu() * mul_add(at.mu(), 1 / k, 1.0),
            at.over_mu() * k * inverse,
            at.over_mu() * mul_add(at.mu(), inverse, 1.0),
            at.y() * log_ratio(at.y(), at) -
                (at.y() + k) * select(is_negative(residual), -rise, rise)};
  }
};

struct Binomial {
  static constexpr Support kSupport = Support::unit;

  template <int W>
  QUASIFIT_INLINE static SpreadPack<W> at(const Rows<W>& at, VarianceSettings) {
    const Pack<W> failure = 1.0 - at.y();
    // A 0/1 response needs no logs but the link's.
    const Pack<W> half_deviance =
        sum(at.y() * failure) == 0
            ? -(at.y() * at.of(at.means.log_mu) +
                failure * at.of(at.means.log_complement))
            : at.y() * (log_proportion(at.y()) - at.of(at.means.log_mu)) +
                  failure * (log_proportion(failure) -
                             at.of(at.means.log_complement));
    return {at.unit_residual(), at.mu() * at.complement(),
            at.over_mu() + at.over_complement(),
            at.over_mu() - at.over_complement(), half_deviance};
  }
};

struct Wedderburn {
  static constexpr Support kSupport = Support::unit;

  template <int W>
  QUASIFIT_INLINE static SpreadPack<W> at(const Rows<W>& at,
                                          VarianceSettings settings) {
    const Pack<W> y = at.y();
    const Pack<W> failure = 1.0 - y;
    const Pack<W> lower = select(is_zero(failure), 1 - settings.margin,
                                 inside(y, settings.margin));
    const Pack<W> upper = select(is_zero(y), 1 - settings.margin,
                                 inside(failure, settings.margin));
    const Pack<W> log_odds_ratio =
        log_ratio(lower, at) - log_complement_ratio(upper, at);
    const Pack<W> root = at.mu() * at.complement();
    const Pack<W> inverse = 1.0 / root;
    return {at.unit_residual(), root * root,
            (at.over_mu() + at.over_complement()) * inverse,
            2.0 * (at.over_mu() - at.over_complement()),
            (y - failure) * log_odds_ratio +
                (y * at.complement() + failure * at.mu()) * inverse -
                (y * upper + failure * lower) / (lower * upper)};
  }
};

template <class Function>
class NativeVariance : public Variance {
 public:
  explicit NativeVariance(VarianceSettings settings) : settings_(settings) {}

  template <int W>
  QUASIFIT_INLINE static void run(const double* y, Index rows, Means means,
                                  Spread out, VarianceSettings settings) {
    for (Index i = 0; i < rows; i += W) {
      const SpreadPack<W> at = Function::at(Rows<W>{y, means, i}, settings);
      at.residual.store(out.residual + i);
      at.variance.store(out.variance + i);
      at.slope_over_variance.store(out.slope_over_variance + i);
      at.log_variance_slope.store(out.log_variance_slope + i);
      (2.0 * at.half_deviance).store(out.deviance + i);
    }
  }

  Support support() const override { return Function::kSupport; }

  bool evaluate(const double* y, Batch batch, const Means& means,
                const Spread& out) const override {
    dispatch<NativeVariance>(y, batch.rows, means, out, settings_);
    return true;
  }

 private:
  VarianceSettings settings_;
};

template <class Function>
std::unique_ptr<Variance> make(VarianceSettings settings) {
  return std::make_unique<NativeVariance<Function>>(settings);
}

}  // namespace

std::unique_ptr<Variance> make_variance(std::string_view name,
                                        VarianceSettings settings) {
  if (name == "binomial") return make<Binomial>(settings);
  if (name == "negbin") return make<NegativeBinomial>(settings);
  if (name == "wedderburn") return make<Wedderburn>(settings);
  if (name != "power") throw std::invalid_argument("unknown variance");
  if (settings.parameter == 0) return make<Constant>(settings);
  if (settings.parameter == 1) return make<Linear>(settings);
  if (settings.parameter == 2) return make<Quadratic>(settings);
  return make<AnyPower>(settings);
}

}  // namespace quasifit
