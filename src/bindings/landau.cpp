#include "hmp/landau.h"

#include <Rcpp/Lightest>
#include <algorithm>
#include <cmath>

namespace {

// NA and NaN pass through as they are.
template <class Function>
Rcpp::NumericVector map_present(const Rcpp::NumericVector& x,
                                const Function& function) {
  Rcpp::NumericVector result(Rcpp::no_init(x.size()));
  std::transform(x.begin(), x.end(), result.begin(), [&](double value) {
    return std::isnan(value) ? value : function(value);
  });
  return result;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_dlandau(const Rcpp::NumericVector& x, bool log) {
  return map_present(
      x, [=](double at) { return quasifit::hmp::landau_density(at, log); });
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_plandau(const Rcpp::NumericVector& q, bool lower,
                                 bool log) {
  return map_present(q, [=](double at) {
    return quasifit::hmp::landau_probability(at, {lower, log});
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_qlandau(const Rcpp::NumericVector& p, bool lower,
                                 bool log) {
  return map_present(p, [=](double at) {
    return quasifit::hmp::landau_quantile(at, {lower, log});
  });
}
