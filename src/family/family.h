// A link composed with a variance.
#ifndef QUASIFIT_FAMILY_FAMILY_H
#define QUASIFIT_FAMILY_FAMILY_H

#include <memory>

#include "family/link.h"
#include "family/variance.h"
#include "kernel/workspace.h"

namespace quasifit {

// Room for all that a family computes on up to `capacity` rows.
class FamilyValues {
 public:
  explicit FamilyValues(Index capacity) : columns_(capacity, 15) {}

  double* eta() const { return columns_[0]; }
  double* y() const { return columns_[1]; }
  Means means() const {
    return {columns_[2], columns_[3], columns_[4], columns_[5],
            columns_[6], columns_[7], columns_[8], columns_[9]};
  }
  Spread spread() const {
    return {columns_[10], columns_[11], columns_[12], columns_[13],
            columns_[14]};
  }

 private:
  Workspace columns_;
};

struct Family {
  std::unique_ptr<Link> link;
  std::unique_ptr<Variance> variance;
  bool canonical = false;    // observed and expected information agree
  bool has_deviance = true;  // if not, unit deviances come back as zero
  bool calls_host = false;   // so only the calling thread may evaluate it
  Index batch_rows = 0;      // the fewest rows that are worth one evaluation

  // Evaluates values.eta() and values.y(), which hold the given rows of the
  // data. The padding repeats the first row. False if any row is invalid.
  bool evaluate(const FamilyValues& values, const Selection& rows,
                bool derivatives) const {
    return evaluate_with(*link, values, rows, derivatives);
  }

  bool evaluate_with(const Link& chosen, const FamilyValues& values,
                     const Selection& rows, bool derivatives) const {
    const Batch batch = {padded(rows.count), derivatives, rows};
    for (Index i = rows.count; i < batch.rows; ++i) {
      values.eta()[i] = values.eta()[0];
      values.y()[i] = values.y()[0];
    }
    const bool valid = chosen.evaluate(values.eta(), batch, variance->support(),
                                       values.means());
    if (!valid && calls_host) return false;
    return variance->evaluate(values.y(), batch, values.means(),
                              values.spread()) &&
           valid;
  }

  Runtime permitted(const Runtime& runtime) const {
    return calls_host ? runtime.serial() : runtime;
  }
};

}  // namespace quasifit

#endif
