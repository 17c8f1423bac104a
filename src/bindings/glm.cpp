// Fitting a GLM to rows in memory, or to summaries that R gathers from parts.
#include <algorithm>
#include <optional>

#include "bindings/convert.h"
#include "glm/cone.h"
#include "glm/fitted.h"
#include "glm/jeffreys.h"
#include "glm/response.h"
#include "glm/row_model.h"
#include "solve/conditioning.h"
#include "solve/start.h"

using namespace quasifit;

namespace {

SEXP scalar(double value) { return Rf_ScalarReal(value); }

Origin as_origin(SEXP name) {
  const std::string_view text = CHAR(Rf_asChar(name));
  if (text == "coefficients") return Origin::coordinates;
  if (text == "constant") return Origin::constant_mean;
  return text == "etastart" ? Origin::given_predictor : Origin::response;
}

// Asks an R function for the summary of all parts.
class GatheredModel : public Model {
 public:
  GatheredModel(SEXP gather, const Family& family)
      : gather_(gather), traits_(family_traits(family)) {}

  Traits traits() const override { return traits_; }

  Summary summarise(const Basis& basis, const Request& request) override {
    const Owned asked(named_list(
        {{"basis", Owned(to_r(basis))},
         {"coordinates", Owned(to_r(request.coordinates))},
         {"curvature", Owned(scalar(static_cast<int>(request.curvature)))},
         {"origin", Owned(scalar(static_cast<int>(request.origin)))},
         {"leverage_metric", Owned(to_r(request.leverage_metric))}}));
    const Rcpp::RObject total = gather_(static_cast<SEXP>(asked));
    const double* sums = as_doubles(field(total, "sums"), 5);
    return {sums[0] == 0,
            sums[1],
            as_vector(field(total, "score")),
            as_matrix(field(total, "information")),
            sums[2],
            sums[3],
            sums[4]};
  }

 private:
  Rcpp::Function gather_;
  Traits traits_;
};

// `source` is a chunk, or a list of a `gather` function and a surveyed `basis`.
class Problem {
 public:
  Problem(SEXP source, SEXP engine, const Runtime& runtime)
      : source_(source), family_(as_family(engine)) {
    if (SEXP gather = field(source, "gather"); !Rf_isNull(gather)) {
      model_ = std::make_unique<GatheredModel>(gather, family_);
    } else {
      data_ = as_data(source);
      model_ = std::make_unique<RowModel>(*data_, family_,
                                          as_constant_mean(engine), runtime);
    }
  }

  Model& model() const { return *model_; }

  // `aliased`, if not NULL, marks columns to leave out from the start.
  Basis survey(SEXP aliased) const {
    Basis basis = data_ ? Basis::survey(data_->design)
                        : as_basis(field(source_, "basis"));
    if (!Rf_isNull(aliased)) {
      const Rcpp::LogicalVector flags = aliased;
      basis.aliased.assign(flags.begin(), flags.end());
    }
    return basis;
  }

 private:
  SEXP source_;
  Family family_;
  std::optional<Data> data_;
  std::unique_ptr<Model> model_;
};

Response as_response(SEXP y, SEXP weights) {
  const Index rows = Rf_xlength(y);
  return {rows, as_doubles(y, rows), as_doubles(weights, rows)};
}

}  // namespace

// `start` has an `origin`, or else the `basis` and `coordinates` to resume
// from.
// [[Rcpp::export(rng = false)]]
SEXP core_solve(SEXP source, SEXP engine, SEXP start, SEXP settings,
                SEXP options) {
  const Control control = as_control(settings, as_runtime(options));
  const Problem problem(source, engine, control.runtime);
  const double delta = Rf_asReal(field(settings, "delta"));
  JeffreysModel penalised(problem.model(), delta, control.runtime);
  Model& target = delta > 0 ? penalised : problem.model();

  SEXP origin = field(start, "origin");
  Basis basis = Rf_isNull(origin) ? as_basis(field(start, "basis"))
                                  : problem.survey(field(start, "aliased"));
  const Solution solution =
      Rf_isNull(origin)
          ? iterate(target, basis, as_vector(field(start, "coordinates")),
                    control)
          : solve(problem.model(), target, basis,
                  {as_origin(origin), as_vector(field(start, "coefficients"))},
                  control);
  return to_r(solution, basis);
}

// The basis, with its aliased columns marked, and the information in it.
// [[Rcpp::export(rng = false)]]
SEXP core_rank(SEXP source, SEXP engine, SEXP aliased, SEXP options) {
  const Runtime runtime = as_runtime(options);
  const Problem problem(source, engine, runtime);
  Basis basis = problem.survey(aliased);
  const Request request{{}, Curvature::expected, Origin::constant_mean, 1, {}};
  const RankedSummary ranked =
      find_rank(problem.model(), request, basis, runtime);
  return named_list({{"basis", Owned(to_r(basis))},
                     {"information", Owned(to_r(ranked.summary.information))}});
}

// One chunk's answer to a request from GatheredModel. Every element adds.
// [[Rcpp::export(rng = false)]]
SEXP core_summarise(SEXP chunk, SEXP engine, SEXP request, SEXP options) {
  const Problem problem(chunk, engine, as_runtime(options));
  const Summary summary = problem.model().summarise(
      as_basis(field(request, "basis")),
      {as_vector(field(request, "coordinates")),
       static_cast<Curvature>(Rf_asInteger(field(request, "curvature"))),
       static_cast<Origin>(Rf_asInteger(field(request, "origin"))), 1,
       as_matrix(field(request, "leverage_metric"))});
  Vector sums(5);
  sums << (summary.valid ? 0 : 1), summary.objective, summary.weight,
      summary.absolute_score, summary.magnitude;
  return named_list({{"sums", Owned(to_r(sums))},
                     {"score", Owned(to_r(summary.score))},
                     {"information", Owned(to_r(summary.information))}});
}

// `outputs` flags which of the five vectors to keep.
// [[Rcpp::export(rng = false)]]
SEXP core_fitted(SEXP chunk, SEXP engine, SEXP solution, SEXP outputs,
                 SEXP options) {
  const Data data = as_data(chunk);
  const Owned vectors(Rf_allocVector(VECSXP, 5));
  const auto output = [&](R_xlen_t k) -> double* {
    if (LOGICAL_ELT(outputs, k) == 0) return nullptr;
    return REAL(SET_VECTOR_ELT(vectors, k,
                               Rf_allocVector(REALSXP, data.design.rows())));
  };
  const FittedOutputs out{output(0), output(1), output(2), output(3),
                          output(4)};
  const FittedTotals totals = fitted_values(
      data, as_family(engine), as_basis(field(solution, "basis")),
      as_vector(field(solution, "coordinates")), out, as_runtime(options));
  return named_list({{"eta", VECTOR_ELT(vectors, 0)},
                     {"mu", VECTOR_ELT(vectors, 1)},
                     {"residuals", VECTOR_ELT(vectors, 2)},
                     {"weights", VECTOR_ELT(vectors, 3)},
                     {"unit_deviance", VECTOR_ELT(vectors, 4)},
                     {"deviance", Owned(scalar(totals.deviance))},
                     {"pearson", Owned(scalar(totals.pearson))}});
}

// [[Rcpp::export(rng = false)]]
SEXP core_survey_response(SEXP y, SEXP weights) {
  const ResponseSurvey survey = survey_response(as_response(y, weights));
  return named_list({{"rows", Owned(scalar(survey.rows))},
                     {"weight", Owned(scalar(survey.weight))},
                     {"weighted_sum", Owned(scalar(survey.weighted_sum))},
                     {"fractional", Owned(scalar(survey.fractional))},
                     {"lowest", Owned(scalar(survey.lowest))},
                     {"highest", Owned(scalar(survey.highest))},
                     {"above_zero", Owned(scalar(survey.above_zero))},
                     {"below_one", Owned(scalar(survey.below_one))},
                     {"least_weight", Owned(scalar(survey.least_weight))}});
}

// [[Rcpp::export(rng = false)]]
double core_saturated_poisson(SEXP y, SEXP weights) {
  return saturated_poisson(as_response(y, weights));
}

// [[Rcpp::export(rng = false)]]
double core_saturated_binomial(SEXP y, SEXP weights, SEXP trials) {
  return saturated_binomial(as_response(y, weights),
                            as_doubles(trials, Rf_xlength(y)));
}

// [[Rcpp::export(rng = false)]]
double core_sum_of_logs(SEXP y, SEXP weights) {
  return sum_of_logs(as_response(y, weights));
}

// [[Rcpp::export(rng = false)]]
SEXP core_signs_over_cone(SEXP generators, SEXP known, SEXP queries,
                          SEXP options) {
  return Rcpp::wrap(signs_over_cone(as_matrix(generators), as_vector(known),
                                    as_matrix(queries), as_runtime(options)));
}
