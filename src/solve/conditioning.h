// Rank and conditioning: improving a basis from the information measured in it.
#ifndef QUASIFIT_SOLVE_CONDITIONING_H
#define QUASIFIT_SOLVE_CONDITIONING_H

#include "solve/cholesky.h"
#include "solve/model.h"

namespace quasifit {

// If `factor`, of `information`, is too ill-conditioned to keep a QR's digits,
// derives the columns at fault, converts `coordinates` and returns true.
bool improve_basis(const Matrix& information, const Cholesky& factor,
                   Basis& basis, Vector& coordinates);

struct RankedSummary {
  Summary summary;
  Cholesky factor;
};

// Repeats `request`, improving the basis and marking aliased columns, until the
// rank is certain. As in glm(), a column is aliased when its distance from the
// span of earlier ones is under 1e-11 of its length.
RankedSummary find_rank(Model& model, const Request& request, Basis& basis,
                        const Runtime& runtime);

}  // namespace quasifit

#endif
