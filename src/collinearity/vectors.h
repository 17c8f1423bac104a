// Arithmetic on whole columns of any length.
#ifndef QUASIFIT_COLLINEARITY_VECTORS_H
#define QUASIFIT_COLLINEARITY_VECTORS_H

#include "kernel/runtime.h"

namespace quasifit::collinearity {

double dot(const double* a, const double* b, Index rows);

// `to` may be one of the inputs.
void times(const double* a, const double* b, Index rows, double* to);
void minus(const double* a, const double* b, Index rows, double* to);

// to = (from - centre) * scale, padded with zeros.
void rescale(const double* from, Index rows, double centre, double scale,
             double* to);

// A missing integer becomes NaN.
void widen(const int* from, Index rows, double* to);
void widen(const unsigned char* from, Index rows, double* to);

}  // namespace quasifit::collinearity

#endif
