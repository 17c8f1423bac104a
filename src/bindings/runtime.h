// R's options and interrupts, as the core sees them.
#ifndef QUASIFIT_BINDINGS_RUNTIME_H
#define QUASIFIT_BINDINGS_RUNTIME_H

#include <Rcpp/Lightest>

#include "kernel/runtime.h"

namespace quasifit {

// `options` is the value of runtime() in R. Also sets the vector width.
Runtime as_runtime(SEXP options);

// The element of a named list, or NULL if it has none.
SEXP field(SEXP list, const char* name);

}  // namespace quasifit

#endif
