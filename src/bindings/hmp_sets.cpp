// Totals of sets, windows and search results. `tests` is the value of
// read_tests() in R, and `track` that of sorted_track().
#include <algorithm>
#include <vector>

#include "bindings/runtime.h"
#include "hmp/p_values.h"
#include "hmp/search.h"
#include "hmp/windows.h"

namespace {

using quasifit::as_runtime;
using quasifit::field;
using quasifit::Index;
using Rcpp::Named;
namespace hmp = quasifit::hmp;

hmp::PValues as_p_values(SEXP tests) {
  SEXP values = field(tests, "values");
  SEXP weights = field(tests, "weights");
  return {REAL_RO(values), Rf_isNull(weights) ? nullptr : REAL_RO(weights),
          Rf_xlength(values),
          static_cast<hmp::Scale>(Rf_asInteger(field(tests, "scale")) - 1)};
}

hmp::Membership as_membership(SEXP membership) {
  SEXP tests = field(membership, "tests");
  SEXP sets = field(membership, "sets");
  return {Rf_isNull(tests) ? nullptr : INTEGER_RO(tests), INTEGER_RO(sets),
          Rf_xlength(sets), Rf_asInteger(field(membership, "count"))};
}

hmp::Track as_track(SEXP track) {
  SEXP position = field(track, "position");
  const bool whole = TYPEOF(position) == INTSXP;
  hmp::Track result{whole ? INTEGER_RO(position) : nullptr,
                    whole ? nullptr : REAL_RO(position),
                    {}};
  const Rcpp::IntegerVector first(field(track, "first"));
  const Rcpp::IntegerVector last(field(track, "last"));
  for (Index k = 0; k < first.size(); ++k) {
    result.chromosomes.push_back({first[k] - 1, last[k]});
  }
  return result;
}

template <class Column, class Item, class Getter>
Column column_of(const std::vector<Item>& items, const Getter& get) {
  Column column(Rcpp::no_init(static_cast<Index>(items.size())));
  std::transform(items.begin(), items.end(), column.begin(), get);
  return column;
}

Rcpp::List wrap_totals(const std::vector<hmp::Total>& totals) {
  return Rcpp::List::create(
      Named("n") = column_of<Rcpp::IntegerVector>(
          totals, [](const auto& t) { return static_cast<int>(t.count); }),
      Named("weight") = column_of<Rcpp::NumericVector>(
          totals, [](const auto& t) { return t.weight; }),
      Named("evidence") = column_of<Rcpp::NumericVector>(
          totals, [](const auto& t) { return t.evidence.code(); }));
}

Rcpp::List wrap_stretches(const hmp::Stretches& stretches) {
  return Rcpp::List::create(
      Named("totals") = wrap_totals(stretches.totals),
      Named("chromosome") = column_of<Rcpp::IntegerVector>(
          stretches.chromosomes, [](int k) { return k + 1; }),
      Named("start") = stretches.starts, Named("end") = stretches.ends,
      Named("first") = column_of<Rcpp::IntegerVector>(
          stretches.ranges,
          [](hmp::Range range) { return static_cast<int>(range.begin) + 1; }));
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List core_hmp_sum(SEXP tests, SEXP options) {
  return wrap_totals({as_p_values(tests).sum_all(as_runtime(options))});
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_hmp_sum_sets(SEXP tests, SEXP membership) {
  return wrap_totals(sum_sets(as_p_values(tests), as_membership(membership)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_hmp_sum_windows(SEXP tests, SEXP track, double width,
                                double step, double origin, SEXP options) {
  return wrap_stretches(sum_windows(as_p_values(tests), as_track(track),
                                    {width, step, origin},
                                    as_runtime(options)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_hmp_search_subsets(SEXP tests, double critical, SEXP options) {
  const hmp::DisjointSets found = search_subsets(
      as_p_values(tests), hmp::Evidence(critical), as_runtime(options));
  return Rcpp::List::create(Named("totals") = wrap_totals(found.totals),
                            Named("members") = found.members);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_hmp_search_tree(SEXP tests, SEXP tree, double critical) {
  const hmp::Branches found =
      search_tree(sum_sets(as_p_values(tests), as_membership(tree)),
                  INTEGER_RO(field(tree, "parents")), hmp::Evidence(critical));
  return Rcpp::List::create(Named("totals") = wrap_totals(found.totals),
                            Named("nodes") = found.nodes,
                            Named("owners") = found.owners);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_hmp_search_intervals(SEXP tests, SEXP track, double critical,
                                     bool overlap, SEXP options) {
  const hmp::Stretches found =
      search_intervals(as_p_values(tests), as_track(track),
                       hmp::Evidence(critical), as_runtime(options));
  return overlap ? wrap_stretches(found) : wrap_stretches(drop_overlaps(found));
}
