// Which way a linear function goes as a separated fit runs off to infinity.
#ifndef QUASIFIT_GLM_CONE_H
#define QUASIFIT_GLM_CONE_H

#include <vector>

#include "matrix/dense.h"

namespace quasifit {

// The directions of escape are the d with generators' d > 0. For each column v
// of `queries` this gives 1 or -1 if v'd has that sign for all of them, and 0
// if not. `known` is one such direction, or zero.
std::vector<int> signs_over_cone(const Matrix& generators, const Vector& known,
                                 const Matrix& queries, const Runtime& runtime);

}  // namespace quasifit

#endif
