#include "family/link.h"

#include <cmath>
#include <stdexcept>

#include "kernel/dispatch.h"
#include "kernel/elementary.h"
#include "kernel/special.h"

namespace quasifit {
namespace {

// Sums to zero over rows where x is positive.
template <int W>
QUASIFIT_INLINE Pack<W> not_positive(const Pack<W>& x) {
  return select(less(x, kSmallest), Pack<W>(1.0), 0.0);
}

// ---- Links that are distribution functions --------------------------------

template <int W>
struct Tail {
  Pack<W> mass;
  Pack<W> log_mass;
  Pack<W> hazard;
};

template <int W>
struct Distribution {
  Tail<W> lower;
  Tail<W> upper;
  Pack<W> density;
  Pack<W> bend;
};

template <int W>
QUASIFIT_INLINE Tail<W> select(const Mask<W>& mask, const Tail<W>& yes,
                               const Tail<W>& no) {
  return {select(mask, yes.mass, no.mass),
          select(mask, yes.log_mass, no.log_mass),
          select(mask, yes.hazard, no.hazard)};
}

template <int W>
QUASIFIT_INLINE Distribution<W> symmetric(const Pack<W>& eta,
                                          const Tail<W>& small,
                                          const Tail<W>& large,
                                          const Pack<W>& bend) {
  const Mask<W> left = is_negative(eta);
  return {select(left, small, large), select(left, large, small),
          large.mass * large.hazard, bend};
}

template <int W>
QUASIFIT_INLINE Tail<W> opposite(const Pack<W>& mass, const Pack<W>& density) {
  return {1.0 - mass, log1p(-mass), density / (1.0 - mass)};
}

struct Logit {
  template <int W>
  QUASIFIT_INLINE static Distribution<W> at(const Pack<W>& eta) {
    const Pack<W> odds = exp(-abs(eta));
    const Pack<W> large = 1.0 / (1.0 + odds);
    const Pack<W> small = odds * large;
    const Pack<W> log_large = -log1p(odds);
    return symmetric<W>(eta, {small, log_large - abs(eta), large},
                        {large, log_large, small},
                        select(is_negative(eta), large - small, small - large));
  }
};

struct Probit {
  template <int W>
  QUASIFIT_INLINE static Distribution<W> at(const Pack<W>& eta) {
    constexpr double kLogRootTwoPi = 0.91893853320467274178;
    const Pack<W> log_density = mul_add(eta * -0.5, eta, -kLogRootTwoPi);
    const Pack<W> density = exp(log_density);
    const Pack<W> ratio = mills_ratio(abs(eta));
    const Tail<W> small = {density * ratio, log_density + log(ratio),
                           1.0 / ratio};
    return symmetric(eta, small, opposite(small.mass, density), -eta);
  }
};

struct Cauchit {
  template <int W>
  QUASIFIT_INLINE static Distribution<W> at(const Pack<W>& eta) {
    const Pack<W> x = abs(eta);
    const Mask<W> central = less(x, 1.0);
    const Pack<W> angle = atan(select(central, x, 1.0 / x)) * (1 / kPi);
    const Pack<W> mass = select(central, 0.5 - angle, angle);
    const Pack<W> kernel = 1.0 / mul_add(x, x, 1.0);
    const Pack<W> density = kernel * (1 / kPi);
    return symmetric<W>(eta, {mass, log(mass), density / mass},
                        opposite(mass, density), -2.0 * eta * kernel);
  }
};

struct Cloglog {
  template <int W>
  QUASIFIT_INLINE static Distribution<W> at(const Pack<W>& eta) {
    // Beyond these bounds the ratios have reached their limits to rounding.
    const Pack<W> hazard = exp(min(max(eta, -700.0), 700.0));
    const Pack<W> survival = exp(-hazard);
    const Pack<W> mass = -expm1(-hazard);
    const Pack<W> density = hazard * survival;
    const Mask<W> vanishes = less(eta, -700.0);
    return {{select(vanishes, 0.0, mass), select(vanishes, eta, log(mass)),
             density / mass},
            {survival, -hazard, hazard},
            select(vanishes, 0.0, density),
            1.0 - hazard};
  }
};

template <class Law>
struct DistributionLink : Link {
  template <int W>
  QUASIFIT_INLINE static void run(const double* eta, Index rows, Means out) {
    for (Index i = 0; i < rows; i += W) {
      const Distribution<W> at = Law::at(Pack<W>::load(eta + i));
      at.density.store(out.slope + i);
      at.bend.store(out.bend + i);
      at.lower.mass.store(out.mu + i);
      at.lower.log_mass.store(out.log_mu + i);
      at.lower.hazard.store(out.slope_over_mu + i);
      at.upper.mass.store(out.complement + i);
      at.upper.log_mass.store(out.log_complement + i);
      at.upper.hazard.store(out.slope_over_complement + i);
    }
  }

  bool evaluate(const double* eta, Batch batch, Support,
                const Means& out) const override {
    dispatch<DistributionLink>(eta, batch.rows, out);
    return true;
  }
};

// ---- Links that are powers of the mean ------------------------------------

// The log of a mass (mu or its complement), and the slope over it.
struct LogsAndRatios {
  template <int W>
  QUASIFIT_INLINE static bool run(Index rows, const double* mass,
                                  const double* slope, double* log_mass,
                                  double* ratio) {
    Pack<W> outside = 0.0;
    for (Index i = 0; i < rows; i += W) {
      const Pack<W> value = Pack<W>::load(mass + i);
      outside += not_positive(value);
      log(value).store(log_mass + i);
      (Pack<W>::load(slope + i) / value).store(ratio + i);
    }
    return sum(outside) == 0;
  }
};

bool complete_complement(Index rows, const Means& means) {
  return dispatch<LogsAndRatios>(rows, means.complement, means.slope,
                                 means.log_complement,
                                 means.slope_over_complement);
}

struct Log : Link {
  template <int W>
  QUASIFIT_INLINE static void run(const double* eta, Index rows, bool unit,
                                  Means out) {
    for (Index i = 0; i < rows; i += W) {
      const Pack<W> x = Pack<W>::load(eta + i);
      const Pack<W> mu = exp(x);
      mu.store(out.mu + i);
      mu.store(out.slope + i);
      x.store(out.log_mu + i);
      Pack<W>(1.0).store(out.bend + i);
      Pack<W>(1.0).store(out.slope_over_mu + i);
      if (unit) (-expm1(min(x, 1.0))).store(out.complement + i);
    }
  }

  bool evaluate(const double* eta, Batch batch, Support support,
                const Means& out) const override {
    const bool unit = support == Support::unit;
    dispatch<Log>(eta, batch.rows, unit, out);
    return !unit || complete_complement(batch.rows, out);
  }

  bool apply(double* values, Index rows) const override {
    for (Index i = 0; i < rows; ++i) values[i] = std::log(values[i]);
    return true;
  }
};

// eta = mu^exponent. Only the identity and the inverse allow eta <= 0.
class Power : public Link {
 public:
  explicit Power(double exponent) : exponent_(exponent) {}

  template <int W>
  QUASIFIT_INLINE static bool run(const double* eta, Index rows, double power,
                                  Means out) {
    Pack<W> outside = 0.0;
    for (Index i = 0; i < rows; i += W) {
      const Pack<W> x = Pack<W>::load(eta + i);
      if (power == 1) {
        x.store(out.mu + i);
        Pack<W>(1.0).store(out.slope + i);
        Pack<W>(0.0).store(out.bend + i);
        continue;
      }
      const Pack<W> inverse = 1.0 / x;
      const Pack<W> mu =
          power == -1  ? inverse
          : power == 2 ? x * x
                       : select(less(x, kSmallest), kNaN, exp(log(x) * power));
      outside += not_positive(power == -1 ? abs(x) : x);
      mu.store(out.mu + i);
      (mu * inverse * power).store(out.slope + i);
      (inverse * (power - 1)).store(out.bend + i);
    }
    return sum(outside) == 0;
  }

  bool evaluate(const double* eta, Batch batch, Support support,
                const Means& out) const override {
    const bool in_domain = dispatch<Power>(eta, batch.rows, 1 / exponent_, out);
    return complete_means(batch.rows, support, out) && in_domain;
  }

  bool apply(double* values, Index rows) const override {
    for (Index i = 0; i < rows && exponent_ != 1; ++i) {
      values[i] = std::pow(values[i], exponent_);
    }
    return true;
  }

 private:
  double exponent_;
};

}  // namespace

bool complete_means(Index rows, Support support, const Means& means) {
  if (support == Support::real) return true;
  const bool positive = dispatch<LogsAndRatios>(
      rows, means.mu, means.slope, means.log_mu, means.slope_over_mu);
  if (support == Support::positive) return positive;
  for (Index i = 0; i < rows; ++i) means.complement[i] = 1 - means.mu[i];
  return complete_complement(rows, means) && positive;
}

std::unique_ptr<Link> make_link(std::string_view name, double exponent) {
  if (name == "logit") return std::make_unique<DistributionLink<Logit>>();
  if (name == "probit") return std::make_unique<DistributionLink<Probit>>();
  if (name == "cauchit") return std::make_unique<DistributionLink<Cauchit>>();
  if (name == "cloglog") return std::make_unique<DistributionLink<Cloglog>>();
  if (name == "log") return std::make_unique<Log>();
  if (name == "power") return std::make_unique<Power>(exponent);
  throw std::invalid_argument("unknown link");
}

}  // namespace quasifit
