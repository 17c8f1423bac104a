#include "bindings/convert.h"

#include <algorithm>

namespace quasifit {

const double* as_doubles(SEXP values, Index length) {
  if (Rf_isNull(values)) return nullptr;
  if (TYPEOF(values) != REALSXP || Rf_xlength(values) != length) {
    throw std::invalid_argument("expected a double vector of another length");
  }
  return REAL_RO(values);
}

Vector as_vector(SEXP values) {
  const Index size = Rf_xlength(values);
  return Eigen::Map<const Vector>(as_doubles(values, size), size);
}

Matrix as_matrix(SEXP values) {
  if (Rf_isNull(values)) return {};
  return Eigen::Map<const Matrix>(as_doubles(values, Rf_xlength(values)),
                                  Rf_nrows(values), Rf_ncols(values));
}

Basis as_basis(SEXP basis) {
  const Rcpp::IntegerVector derived = field(basis, "derived");
  const Rcpp::LogicalVector aliased = field(basis, "aliased");
  Basis result{as_vector(field(basis, "centre")),
               as_vector(field(basis, "scale")),
               {derived.begin(), derived.end()},
               as_matrix(field(basis, "mix")),
               {aliased.begin(), aliased.end()}};
  for (Index& column : result.derived) --column;
  return result;
}

Control as_control(SEXP control, const Runtime& runtime) {
  const auto count = [&](const char* name) {
    SEXP value = field(control, name);
    return Rf_isNull(value) ? 0 : Rf_asInteger(value);
  };
  Control result;
  result.epsilon = Rf_asReal(field(control, "epsilon"));
  result.max_iterations = count("maxit");
  result.patience = count("patience");
  result.stop_at_edge = count("stop_at_edge") != 0;
  result.held = count("held");
  result.runtime = runtime;
  if (SEXP report = field(control, "report"); !Rf_isNull(report)) {
    result.report = [report](int iteration, double step) {
      const Rcpp::Function tell(report);
      tell(iteration, step);
    };
  }
  return result;
}

SEXP to_r(const Vector& values) {
  SEXP result = Rf_allocVector(REALSXP, values.size());
  std::copy_n(values.data(), values.size(), REAL(result));
  return result;
}

SEXP to_r(const Matrix& values) {
  SEXP result = Rf_allocMatrix(REALSXP, static_cast<int>(values.rows()),
                               static_cast<int>(values.cols()));
  std::copy_n(values.data(), values.size(), REAL(result));
  return result;
}

SEXP to_r(const Basis& basis) {
  const Owned derived(Rf_allocVector(INTSXP, basis.mix.cols()));
  std::transform(basis.derived.begin(), basis.derived.end(), INTEGER(derived),
                 [](Index column) { return static_cast<int>(column + 1); });
  const Owned aliased(Rf_allocVector(LGLSXP, basis.columns()));
  std::copy(basis.aliased.begin(), basis.aliased.end(), LOGICAL(aliased));
  return named_list({{"centre", Owned(to_r(basis.centre))},
                     {"scale", Owned(to_r(basis.scale))},
                     {"derived", derived},
                     {"mix", Owned(to_r(basis.mix))},
                     {"aliased", aliased}});
}

SEXP to_r(const Solution& solution, const Basis& basis) {
  static const char* const kStatusNames[] = {"converged",       "invalid_start",
                                             "iteration_limit", "stalled",
                                             "drifting",        "at_edge"};
  const char* status = kStatusNames[static_cast<int>(solution.status)];
  const Vector coefficients =
      solution.coordinates.size() == basis.columns()
          ? Vector(basis.to_coefficients(solution.coordinates))
          : Vector();
  return named_list(
      {{"status", Owned(Rf_mkString(status))},
       {"coefficients", Owned(to_r(coefficients))},
       {"basis", Owned(to_r(basis))},
       {"coordinates", Owned(to_r(solution.coordinates))},
       {"information", Owned(to_r(solution.information))},
       {"step", Owned(to_r(solution.step))},
       {"settled", Rf_ScalarLogical(static_cast<int>(solution.settled))},
       {"concave", Rf_ScalarLogical(static_cast<int>(solution.concave))},
       {"iterations", Owned(Rf_ScalarInteger(solution.iterations))}});
}

SEXP named_list(std::initializer_list<std::pair<const char*, SEXP>> fields) {
  const auto size = static_cast<R_xlen_t>(fields.size());
  const Owned list(Rf_allocVector(VECSXP, size));
  const Owned names(Rf_allocVector(STRSXP, size));
  R_xlen_t i = 0;
  for (const auto& [name, value] : fields) {
    SET_STRING_ELT(names, i, Rf_mkChar(name));
    SET_VECTOR_ELT(list, i++, value);
  }
  Rf_setAttrib(list, R_NamesSymbol, names);
  return list;
}

}  // namespace quasifit
