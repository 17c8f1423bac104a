// `null` is described in R/collinearity-null.R, and `block` in
// R/collinearity-candidates.R.
#include <algorithm>

#include "bindings/convert.h"
#include "collinearity/resample.h"
#include "collinearity/scan.h"
#include "collinearity/vectors.h"
#include "kernel/single.h"

using namespace quasifit;
using namespace quasifit::collinearity;

namespace {

SEXP slot(SEXP object, const char* name) {
  return R_do_slot(object, Rf_install(name));
}

Variable as_variable(SEXP x, Index rows) {
  Variable variable;
  if (Rf_isS4(x) != 0) {
    variable.width = Rf_xlength(slot(x, "p")) - 1;
    variable.sparse = {rows, INTEGER_RO(slot(x, "p")), INTEGER_RO(slot(x, "i")),
                       REAL_RO(slot(x, "x"))};
  } else if (Rf_isFactor(x) != 0) {
    variable.width = Rf_nlevels(x);
    variable.codes = INTEGER_RO(x);
  } else {
    variable.width = Rf_xlength(x) / rows;
    if (TYPEOF(x) == REALSXP) {
      variable.real = REAL_RO(x);
    } else if (TYPEOF(x) == RAWSXP) {
      variable.raw = RAW_RO(x);
    } else {
      variable.integer = INTEGER_RO(x);
    }
  }
  return variable;
}

Candidates as_candidates(SEXP block) {
  const Index stored = Rf_asInteger(field(block, "n"));
  SEXP rows = field(block, "rows");
  Candidates candidates(stored,
                        Rf_isNull(rows) != 0
                            ? Selection{stored}
                            : Selection{Rf_xlength(rows), INTEGER_RO(rows)});
  SEXP variables = field(block, "variables");
  SEXP terms = field(block, "terms");
  for (Index k = 0; k < Rf_xlength(terms); ++k) {
    SEXP members = VECTOR_ELT(terms, k);
    std::vector<Variable> term(Rf_xlength(members));
    for (Index m = 0; m < Rf_xlength(members); ++m) {
      term[m] = as_variable(VECTOR_ELT(variables, INTEGER_ELT(members, m) - 1),
                            stored);
    }
    candidates.add_term(std::move(term));
  }
  return candidates;
}

NullSpace as_null_space(SEXP null) {
  SEXP basis = field(null, "basis");
  const Index rows = Rf_nrows(basis);
  const Index rank = Rf_ncols(basis);
  NullSpace space(as_doubles(field(null, "root_weights"), rows), rows, rank);
  for (Index k = 0; k < rank; ++k) space.append(REAL_RO(basis) + k * rows);
  return space;
}

// Holds what a Problem refers to.
struct Inputs {
  NullSpace null;
  Candidates candidates;
  Problem problem;

  Inputs(SEXP model, SEXP block)
      : null(as_null_space(model)),
        candidates(as_candidates(block)),
        problem{null, candidates, Rf_asLogical(field(block, "impute")) != 0} {}

  const double* per_row(SEXP list, const char* name) const {
    return as_doubles(field(list, name), null.rows());
  }
};

Report as_report(SEXP report) {
  return [report](Index done) {
    if (Rf_isNull(report) != 0) return;
    const Rcpp::Function tell(report);
    tell(static_cast<double>(done));
  };
}

SEXP copy_to_r(const std::vector<double>& values) {
  return to_r(Vector(Eigen::Map<const Vector>(
      values.data(), static_cast<Index>(values.size()))));
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP core_collinearity_basis(SEXP design, SEXP root_weights, SEXP residuals,
                             SEXP options) {
  const Runtime runtime = as_runtime(options);
  const int rows = Rf_nrows(design);
  NullSpace null(as_doubles(root_weights, rows), rows, Rf_ncols(design));
  const Workspace work(rows, 2);
  for (Index k = 0; k < Rf_ncols(design); ++k) {
    null.extend(REAL_RO(design) + k * rows, work[1]);
    if (k % 16 == 15) runtime.poll();
  }
  const double* given = as_doubles(residuals, rows);
  rescale(given, rows, 0, 1, work[0]);
  null.project(work[0], work[1]);

  const Owned basis(
      Rf_allocMatrix(REALSXP, rows, static_cast<int>(null.rank())));
  Vector leverage = Vector::Zero(rows);
  for (Index k = 0; k < null.rank(); ++k) {
    std::copy_n(null.basis(k), rows, REAL(basis) + k * rows);
    leverage += Eigen::Map<const Vector>(null.basis(k), rows).cwiseAbs2();
  }
  const Vector projected = Eigen::Map<const Vector>(work[0], rows);
  return named_list({{"basis", basis},
                     {"leverage", Owned(to_r(leverage))},
                     {"residuals", Owned(to_r(projected))}});
}

// `law` is the value of error_law() in R, or NULL for no p-values.
// [[Rcpp::export(rng = false)]]
SEXP core_collinearity_scan(SEXP null, SEXP block, SEXP law, SEXP report,
                            SEXP options) {
  const Runtime runtime = as_runtime(options);
  const Inputs in(null, block);
  const double* residuals = in.per_row(null, "residuals");
  std::unique_ptr<Law> errors;
  Calibration calibration;
  if (Rf_isNull(law) == 0) {
    const Counts counts = {in.per_row(law, "mean"), in.per_row(law, "shape"),
                           in.per_row(law, "scale")};
    errors = counts.mean != nullptr ? count_law(counts, in.null.rows())
                                    : empirical_law(residuals, in.null.rows());
    calibration = {errors.get(), in.per_row(law, "guard"),
                   Rf_asReal(field(law, "dispersion")),
                   Rf_asReal(field(law, "lattice_step"))};
  }
  const Index count = in.candidates.count();
  const Owned status(Rf_allocVector(INTSXP, count));
  const Owned score(Rf_allocVector(REALSXP, count));
  const Owned signature(Rf_allocVector(REALSXP, count));
  const Owned log_p(Rf_allocVector(REALSXP, errors ? count : 0));
  scan(in.problem, residuals, calibration,
       {INTEGER(status), REAL(score), REAL(signature), REAL(log_p)}, runtime,
       as_report(report));
  return named_list({{"status", status},
                     {"score", score},
                     {"signature", signature},
                     {"log_p", log_p}});
}

// [[Rcpp::export(rng = false)]]
SEXP core_collinearity_originals(SEXP cosine, SEXP signature) {
  const Index count = Rf_xlength(cosine);
  const Owned original(Rf_allocVector(INTSXP, count));
  find_originals(as_doubles(cosine, count), as_doubles(signature, count), count,
                 INTEGER(original));
  return original;
}

// [[Rcpp::export(rng = false)]]
SEXP core_collinearity_directions(SEXP null, SEXP block, SEXP chosen,
                                  SEXP options) {
  as_runtime(options);
  const Inputs in(null, block);
  const Index rows = in.null.rows();
  const Owned out(
      Rf_allocMatrix(REALSXP, static_cast<int>(rows), Rf_length(chosen)));
  Projector projector(in.problem);
  for (Index k = 0; k < Rf_xlength(chosen); ++k) {
    projector.find(INTEGER_ELT(chosen, k) - 1);
    std::copy_n(projector.direction(), rows, REAL(out) + k * rows);
  }
  return out;
}

// Floats travel to other machines as integers do, whatever their byte order.
// [[Rcpp::export(rng = false)]]
SEXP core_collinearity_panel(SEXP null, SEXP draws, bool are_signs,
                             SEXP options) {
  static_assert(sizeof(float) == sizeof(int));
  as_runtime(options);
  const NullSpace space = as_null_space(null);
  const Index count = std::min(Rf_xlength(draws) / space.rows(), kPanelWidth);
  const Owned panel(Rf_allocVector(INTSXP, space.rows() * kPanelWidth));
  pack_draws(space, as_doubles(draws, count * space.rows()), count, are_signs,
             reinterpret_cast<float*>(INTEGER(panel)));
  return panel;
}

// `batch` is a list of `panels`, `flipped` and `threshold`.
// [[Rcpp::export(rng = false)]]
SEXP core_collinearity_resample(SEXP null, SEXP block, SEXP chosen, SEXP batch,
                                SEXP report, SEXP options) {
  const Runtime runtime = as_runtime(options);
  const Inputs in(null, block);
  Draws draws{
      {}, in.per_row(batch, "flipped"), Rf_asReal(field(batch, "threshold"))};
  SEXP panels = field(batch, "panels");
  for (Index k = 0; k < Rf_xlength(panels); ++k) {
    draws.panels.push_back(
        reinterpret_cast<const float*>(INTEGER_RO(VECTOR_ELT(panels, k))));
  }
  const Tally tally =
      resample(in.problem, {Rf_xlength(chosen), INTEGER_RO(chosen)}, draws,
               runtime, as_report(report));
  return named_list({{"max", Owned(copy_to_r(tally.largest))},
                     {"sum", Owned(copy_to_r(tally.total))},
                     {"beyond", Owned(copy_to_r(tally.beyond))}});
}
