// Solving estimating equations on clusters in memory, or on sums that R gathers
// from parts.
#include <memory>

#include "bindings/gee_convert.h"
#include "gee/gee_model.h"
#include "gee/moments.h"
#include "glm/jeffreys.h"
#include "solve/step_control.h"

using namespace quasifit;

namespace {

// `source` is a chunk, or a function that sums core_gee_pass() over parts.
PassRunner as_runner(SEXP source, SEXP engine, const Runtime& runtime) {
  if (Rf_isFunction(source) == 0) {
    const auto chunk =
        std::make_shared<ClusteredChunk>(source, engine, runtime);
    return [chunk](Pass pass, const Evaluation& at, const Matrix& inverse) {
      return run_pass(chunk->sweep(), pass, at, inverse);
    };
  }
  return [source](Pass pass, const Evaluation& at, const Matrix& inverse) {
    const Owned request(
        named_list({{"pass", Owned(Rf_ScalarInteger(static_cast<int>(pass)))},
                    {"basis", Owned(to_r(at.basis))},
                    {"coordinates", Owned(to_r(at.coordinates))},
                    {"working", Owned(to_r(at.association))},
                    {"inverse", Owned(to_r(inverse))}}));
    const Rcpp::Function gather(source);
    const Rcpp::RObject total = gather(static_cast<SEXP>(request));
    return as_vector(total);
  };
}

std::optional<CorrelationRules> as_rules(SEXP rules) {
  if (Rf_isNull(rules)) return std::nullopt;
  CorrelationRules result{Rf_asReal(field(rules, "least_eigenvalue")),
                          Rf_asReal(field(rules, "largest_cluster")),
                          Rf_asLogical(field(rules, "whole_lags")) == 1,
                          as_matrix(field(rules, "parameter")),
                          {}};
  SEXP patterns = field(rules, "patterns");
  for (R_xlen_t k = 0; k < Rf_xlength(patterns); ++k) {
    result.patterns.push_back(
        Rcpp::as<std::vector<int>>(VECTOR_ELT(patterns, k)));
  }
  return result;
}

// One whole scoring step of `target`, with the plain information at its end.
Solution step_once(Model& target, Model& plain, const Basis& basis,
                   const Vector& start) {
  Solution solution;
  const Summary from =
      evaluate(target, basis, start, Curvature::expected, 1).summary;
  if (!from.valid) return solution;
  solution.step = Cholesky(from.information, basis.aliased).solve(from.score);
  Point to =
      evaluate(plain, basis, start + solution.step, Curvature::expected, 1);
  const bool usable =
      to.summary.valid &&
      Cholesky(to.summary.information, basis.aliased).complete();
  solution.status = usable ? Status::converged : Status::stalled;
  solution.coordinates = std::move(to.coordinates);
  solution.information = std::move(to.summary.information);
  solution.iterations = 1;
  return solution;
}

}  // namespace

// `start` has a `basis`, `coordinates`, a `working` association and, if that is
// to be estimated, its `rules`.
// [[Rcpp::export(rng = false)]]
SEXP core_gee_solve(SEXP source, SEXP engine, SEXP start, SEXP settings,
                    SEXP options) {
  Control control = as_control(settings, as_runtime(options));
  control.longest_step = Rf_asReal(field(settings, "longest_step"));
  GeeModel plain(as_runner(source, engine, control.runtime),
                 as_association(field(start, "working")),
                 as_rules(field(start, "rules")));
  const double delta = Rf_asReal(field(settings, "delta"));
  JeffreysModel penalised(plain, delta, control.runtime);
  Model& target = delta > 0 ? static_cast<Model&>(penalised) : plain;
  Basis basis = as_basis(field(start, "basis"));
  const Vector coordinates = as_vector(field(start, "coordinates"));
  const Solution solution = Rf_asLogical(field(settings, "one_step")) == 1
                                ? step_once(target, plain, basis, coordinates)
                                : iterate(target, basis, coordinates, control);
  return named_list(
      {{"solution", Owned(to_r(solution, basis))},
       {"working", Owned(to_r(plain.association()))},
       {"held", Rf_ScalarLogical(static_cast<int>(plain.held()))}});
}

// One chunk's answer to a request from as_runner().
// [[Rcpp::export(rng = false)]]
SEXP core_gee_pass(SEXP chunk, SEXP engine, SEXP request, SEXP options) {
  ClusteredChunk clusters(chunk, engine, as_runtime(options));
  return to_r(run_pass(
      clusters.sweep(), static_cast<Pass>(Rf_asInteger(field(request, "pass"))),
      FittedPoint(request).view(), as_matrix(field(request, "inverse"))));
}

// The score and information of one chunk; NaN where they are not valid.
// [[Rcpp::export(rng = false)]]
SEXP core_gee_equations(SEXP chunk, SEXP engine, SEXP core, SEXP options) {
  ClusteredChunk clusters(chunk, engine, as_runtime(options));
  const FittedPoint point(core);
  const Summary summary =
      to_summary(sum_equations(clusters.sweep(), point.view()),
                 point.view().basis.columns());
  return named_list({{"score", Owned(to_r(summary.score))},
                     {"information", Owned(to_r(summary.information))}});
}

// [[Rcpp::export(rng = false)]]
SEXP core_pair_tables(SEXP chunk, int waves) {
  return to_r(pair_tables(as_clustered(chunk), waves));
}

// [[Rcpp::export(rng = false)]]
SEXP core_wave_patterns(SEXP chunk) {
  return Rcpp::wrap(wave_patterns(as_clustered(chunk)));
}
