#ifndef QUASIFIT_FAMILY_VARIANCE_H
#define QUASIFIT_FAMILY_VARIANCE_H

#include <memory>
#include <string_view>

#include "family/values.h"

namespace quasifit {

class Variance {
 public:
  virtual ~Variance() = default;

  virtual Support support() const = 0;
  // False if a mean is one that this variance does not allow.
  virtual bool evaluate(const double* y, Batch batch, const Means& means,
                        const Spread& out) const = 0;
};

struct VarianceSettings {
  double parameter;  // the power, or the negative binomial's k
  // Where the unit deviance of a response on the boundary is infinite, its
  // integral starts this far inside. No deviance difference depends on it.
  double margin;
};

// `name` is "power", "binomial", "negbin" or "wedderburn".
std::unique_ptr<Variance> make_variance(std::string_view name,
                                        VarianceSettings settings);

}  // namespace quasifit

#endif
