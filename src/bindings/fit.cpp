// The list that glm.fit() returns. It is built here because on a small problem
// R would take longer over it than the fit does.
#include <algorithm>
#include <cmath>

#include "bindings/convert.h"
#include "glm/fitted.h"
#include "glm/row_model.h"
#include "solve/start.h"

using namespace quasifit;

namespace {

// Under this, the last step changes no fitted value that matters.
constexpr double kNegligibleStep = 1e-12;

SEXP new_doubles(Index length) { return Rf_allocVector(REALSXP, length); }

SEXP count(double value) {
  return value <= INT_MAX ? Rf_ScalarInteger(static_cast<int>(value))
                          : Rf_ScalarReal(value);
}

SEXP named_coefficients(SEXP chunk, const Basis& basis,
                        const Vector& coordinates) {
  Vector values = basis.to_coefficients(coordinates);
  for (Index j = 0; j < values.size(); ++j) {
    if (basis.aliased[j] != 0) values[j] = NA_REAL;
  }
  const Owned coefficients(to_r(values));
  if (Rf_isNull(field(chunk, "columns"))) {
    Rf_setAttrib(coefficients, R_NamesSymbol, field(chunk, "names"));
  }
  return coefficients;
}

SEXP prior_weights(SEXP chunk) {
  if (SEXP weights = field(chunk, "weights"); !Rf_isNull(weights))
    return weights;
  SEXP ones = new_doubles(Rf_xlength(field(chunk, "y")));
  std::fill_n(REAL(ones), Rf_xlength(ones), 1);
  return ones;
}

struct Fit {
  SEXP chunk;
  SEXP engine;
  Runtime runtime;
  Data data = as_data(chunk);
  Family family = as_family(engine);
  Owned eta{new_doubles(data.design.rows())};

  // `has_eta` says that `eta` already holds the linear predictor.
  SEXP finish(const Basis& basis, const Solution& solution,
              bool has_eta) const {
    const Index rows = data.design.rows();
    const Owned mu(new_doubles(rows));
    const Owned residuals(new_doubles(rows));
    const Owned weights(new_doubles(rows));
    FittedOutputs out{REAL(eta), REAL(mu), REAL(residuals), REAL(weights),
                      nullptr};
    const FittedTotals totals =
        has_eta ? values_at_predictor(data, family, out, runtime)
                : fitted_values(data, family, basis, solution.coordinates, out,
                                runtime);

    SEXP survey = field(chunk, "survey");
    const double counted = Rf_asReal(field(survey, "rows"));
    const double mean = Rf_asReal(field(survey, "weighted_sum")) /
                        Rf_asReal(field(survey, "weight"));
    const auto rank = static_cast<double>(basis.rank());
    const Owned core(
        named_list({{"basis", Owned(to_r(basis))},
                    {"coordinates", Owned(to_r(solution.coordinates))},
                    {"information", Owned(to_r(solution.information))}}));
    const Owned zero(Rf_ScalarReal(0));
    return named_list(
        {{"coefficients",
          Owned(named_coefficients(chunk, basis, solution.coordinates))},
         {"residuals", residuals},
         {"fitted.values", mu},
         {"rank", Owned(count(rank))},
         {"family", field(engine, "family")},
         {"linear.predictors", eta},
         {"deviance", Owned(Rf_ScalarReal(totals.deviance))},
         {"aic", Owned(Rf_ScalarReal(NA_REAL))},
         {"null.deviance",
          Owned(Rf_ScalarReal(deviance_at_mean(data, family, mean, runtime)))},
         {"iter", Owned(count(solution.iterations))},
         {"weights", weights},
         {"prior.weights", Owned(prior_weights(chunk))},
         {"df.residual", Owned(count(counted - rank))},
         {"df.null", Owned(count(counted - 1))},
         {"y", field(chunk, "y")},
         {"converged", Rf_ScalarLogical(1)},
         {"boundary", Rf_ScalarLogical(0)},
         {"pearson", Owned(Rf_ScalarReal(totals.pearson))},
         {"aliased", field(field(core, "basis"), "aliased")},
         {"core", core},
         {"separation", R_NilValue},
         {"null_space", R_NilValue},
         {"survey", survey},
         {"trials", field(chunk, "trials")},
         {"delta", zero},
         {"penalty_weight", zero},
         {"class", Owned(Rf_mkString("qglm"))}});
  }
};

}  // namespace

// The fit of the rows in use, as if nothing about it were unusual.
// [[Rcpp::export(rng = false)]]
SEXP core_finish(SEXP chunk, SEXP engine, SEXP solution, SEXP options) {
  Solution solved;
  solved.coordinates = as_vector(field(solution, "coordinates"));
  solved.information = as_matrix(field(solution, "information"));
  solved.iterations = Rf_asInteger(field(solution, "iterations"));
  return Fit{chunk, engine, as_runtime(options)}.finish(
      as_basis(field(solution, "basis")), solved, false);
}

// core_solve() from the usual start, and then core_finish() if it ended well.
// [[Rcpp::export(rng = false)]]
SEXP core_solve_and_finish(SEXP chunk, SEXP engine, SEXP settings,
                           SEXP options) {
  const Fit fit{chunk, engine, as_runtime(options)};
  RowModel model(fit.data, fit.family, as_constant_mean(engine), fit.runtime);
  model.record_predictor(REAL(fit.eta));
  Basis basis = Basis::survey(fit.data.design);
  const Solution solution =
      solve(model, model, basis, {}, as_control(settings, fit.runtime));
  if (solution.status != Status::converged || !solution.settled ||
      !solution.concave) {
    return to_r(solution, basis);
  }
  // A large fit is spared one more read of its design.
  const bool has_eta = fit.data.design.rows() > 10000 &&
                       model.recorded_at().size() == basis.columns() &&
                       (model.recorded_at() - solution.coordinates).norm() <=
                           kNegligibleStep * solution.coordinates.norm();
  return fit.finish(basis, solution, has_eta);
}
