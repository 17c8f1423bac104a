// Eigen's matrices.
#ifndef QUASIFIT_MATRIX_EIGEN_H
#define QUASIFIT_MATRIX_EIGEN_H

// R passes Eigen's folder with -I, so GCC would print pages of its warnings.
#pragma GCC system_header

#include <Eigen/Core>

#endif
