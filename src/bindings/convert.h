// R's lists as the core's types, and back. Views borrow from their arguments.
#ifndef QUASIFIT_BINDINGS_CONVERT_H
#define QUASIFIT_BINDINGS_CONVERT_H

#include <initializer_list>
#include <utility>

#include "bindings/runtime.h"
#include "glm/data.h"
#include "solve/iterate.h"

namespace quasifit {

// `chunk` is described in R/chunk.R.
Design as_design(SEXP chunk);
Data as_data(SEXP chunk);

// `engine` is the value of family_engine() in R.
Family as_family(SEXP engine);
ConstantMean as_constant_mean(SEXP engine);

// The doubles in a vector of the given length; null for NULL.
const double* as_doubles(SEXP values, Index length);
Vector as_vector(SEXP values);
Matrix as_matrix(SEXP values);
Basis as_basis(SEXP basis);
Control as_control(SEXP control, const Runtime& runtime);

// Protects a new R object for as long as it lives. A Shield would not do: it
// unprotects by position, so one made from temporaries loses its protection.
using Owned = Rcpp::RObject;

// These return unprotected objects.
SEXP to_r(const Vector& values);
SEXP to_r(const Matrix& values);
SEXP to_r(const Basis& basis);
SEXP to_r(const Solution& solution, const Basis& basis);
SEXP named_list(std::initializer_list<std::pair<const char*, SEXP>> fields);

}  // namespace quasifit

#endif
