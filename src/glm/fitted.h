// Values per row at given coordinates. Outputs follow the design's selection.
#ifndef QUASIFIT_GLM_FITTED_H
#define QUASIFIT_GLM_FITTED_H

#include "glm/data.h"

namespace quasifit {

// A null output is skipped.
struct FittedOutputs {
  double* eta;
  double* mu;
  double* working_residual;
  double* working_weight;
  double* deviance;  // prior weight times unit deviance
};

struct FittedTotals {
  double deviance = 0;
  double pearson = 0;
};

FittedTotals fitted_values(const Data& data, const Family& family,
                           const Basis& basis, const Vector& coordinates,
                           const FittedOutputs& out, const Runtime& runtime);

// The same, when out.eta already holds the linear predictor.
FittedTotals values_at_predictor(const Data& data, const Family& family,
                                 const FittedOutputs& out,
                                 const Runtime& runtime);

// The deviance if all rows have one mean. Zero if the variance is not native.
double deviance_at_mean(const Data& data, const Family& family, double mean,
                        const Runtime& runtime);

// out = Z coordinates, with a column for each of theirs.
void predict_rows(const Design& design, const Basis& basis,
                  const Matrix& coordinates, double* out,
                  const Runtime& runtime);

// out = diag(Z metric Z')
void row_forms(const Design& design, const Basis& basis, const Matrix& metric,
               double* out, const Runtime& runtime);

}  // namespace quasifit

#endif
