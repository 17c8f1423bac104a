#include "bindings/runtime.h"

#include <cstring>

#include "kernel/dispatch.h"

namespace quasifit {

Runtime as_runtime(SEXP options) {
  limit_vector_width(Rf_asInteger(field(options, "vector_width")));
  return {Rf_asInteger(field(options, "threads")), Rcpp::checkUserInterrupt};
}

SEXP field(SEXP list, const char* name) {
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  const R_xlen_t count = Rf_xlength(names);
  for (R_xlen_t i = 0; i < count; ++i) {
    const char* candidate = CHAR(STRING_ELT(names, i));
    if (candidate[0] == name[0] && std::strcmp(candidate, name) == 0) {
      return VECTOR_ELT(list, i);
    }
  }
  return R_NilValue;
}

}  // namespace quasifit

// [[Rcpp::export(rng = false)]]
int core_vector_width(SEXP options) {
  quasifit::as_runtime(options);
  return quasifit::vector_width();
}
