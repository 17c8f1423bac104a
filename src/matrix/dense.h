// The types of all p-sized algebra.
#ifndef QUASIFIT_MATRIX_DENSE_H
#define QUASIFIT_MATRIX_DENSE_H

#include <vector>

#include "kernel/runtime.h"
#include "matrix/eigen.h"

namespace quasifit {

using Vector = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;
// One flag per column.
using Flags = std::vector<char>;

}  // namespace quasifit

#endif
