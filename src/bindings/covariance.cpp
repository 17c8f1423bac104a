// One chunk's share of a cluster-robust covariance. Every result adds.
#include "bindings/gee_convert.h"

using namespace quasifit;

namespace {

SEXP block_to_r(const RowBlock& block) {
  return to_r(
      Matrix(Eigen::Map<const Matrix>(block.data, block.stride, block.rows)
                 .topRows(block.columns)
                 .transpose()));
}

}  // namespace

// `settings` has the fields of SandwichPlan.
// [[Rcpp::export(rng = false)]]
SEXP core_sandwich(SEXP chunk, SEXP engine, SEXP core, SEXP settings,
                   SEXP options) {
  const SandwichPlan plan{as_matrix(field(settings, "root")),
                          Rf_asReal(field(settings, "power")),
                          as_matrix(field(settings, "contrasts")),
                          Rf_asLogical(field(settings, "joint")) == 1,
                          Rf_asLogical(field(settings, "with_overlap")) == 1};
  ClusteredChunk clusters(chunk, engine, as_runtime(options));
  Vector flat = sum_sandwich(clusters.sweep(), FittedPoint(core).view(), plan);
  const SandwichSums sums(plan, flat.data());
  return named_list({{"meat", Owned(block_to_r(sums.meat))},
                     {"saturated", Owned(block_to_r(sums.saturated))},
                     {"expectation", Owned(block_to_r(sums.expectation))},
                     {"variability", Owned(block_to_r(sums.variability))},
                     {"overlap", Owned(block_to_r(sums.overlap))}});
}

// [[Rcpp::export(rng = false)]]
SEXP core_pseudo_events(SEXP chunk, SEXP engine, SEXP core, SEXP inverse,
                        SEXP options) {
  ClusteredChunk clusters(chunk, engine, as_runtime(options));
  return to_r(sum_pseudo_events(clusters.sweep(), FittedPoint(core).view(),
                                as_matrix(inverse)));
}

// Where each run of equal numbers ends. rle() would take longer than a pass.
// [[Rcpp::export(rng = false)]]
SEXP core_run_ends(SEXP sorted) {
  const auto size = static_cast<int>(Rf_xlength(sorted));
  std::vector<int> ends;
  const auto scan = [&](const auto* values) {
    for (int i = 1; i <= size; ++i) {
      if (i == size || values[i] != values[i - 1]) ends.push_back(i);
    }
  };
  if (TYPEOF(sorted) == REALSXP) {
    scan(REAL_RO(sorted));
  } else {
    scan(INTEGER_RO(sorted));
  }
  return Rcpp::wrap(ends);
}
