// Eigen's decompositions, which are slow to compile.
#ifndef QUASIFIT_MATRIX_DECOMPOSITIONS_H
#define QUASIFIT_MATRIX_DECOMPOSITIONS_H

// As in eigen.h.
#pragma GCC system_header

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

#endif
