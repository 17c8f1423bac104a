#ifndef QUASIFIT_FAMILY_LINK_H
#define QUASIFIT_FAMILY_LINK_H

#include <memory>
#include <string_view>

#include "family/values.h"

namespace quasifit {

class Link {
 public:
  virtual ~Link() = default;

  // False if a predictor is outside the link's domain, or a mean outside the
  // support. Predictors must not be NaN.
  virtual bool evaluate(const double* eta, Batch batch, Support support,
                        const Means& out) const = 0;

  // Replaces means by their predictors, to start a fit. False for links whose
  // fits start better from a constant mean.
  virtual bool apply(double* /*values*/, Index /*rows*/) const { return false; }
};

// `name` is one of R's, or "power" for eta = mu^exponent.
std::unique_ptr<Link> make_link(std::string_view name, double exponent);

// Fills in the logs and ratios that `support` needs, given mu and its slope.
bool complete_means(Index rows, Support support, const Means& means);

}  // namespace quasifit

#endif
