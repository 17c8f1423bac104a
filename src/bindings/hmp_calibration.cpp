// P-values and critical values. `families` is the value of new_families() in R.
#include <unordered_map>
#include <vector>

#include "bindings/runtime.h"
#include "hmp/calibration.h"

namespace {

using quasifit::field;
using quasifit::Index;
using Rcpp::Named;
namespace hmp = quasifit::hmp;

// One family for all sets, or one for each.
class Families {
 public:
  explicit Families(SEXP families)
      : sizes_(field(families, "size")),
        weights_(field(families, "weight")),
        shares_(field(families, "shares")),
        progress_(field(families, "progress")),
        calibration_(static_cast<hmp::Calibration>(
            Rf_asInteger(field(families, "calibration")) - 1)) {}

  hmp::Calibration calibration() const { return calibration_; }

  // Sets are visited in order.
  const hmp::Family& of(Index set) {
    if (set < sizes_.size()) load(set);
    if (calibration_ == hmp::Calibration::kExact && set % 16 == 15) {
      Rcpp::checkUserInterrupt();
      const Rcpp::Function report(progress_);
      report(static_cast<int>(set));
    }
    return family_;
  }

 private:
  void load(Index set) {
    const double size = sizes_[set];
    if (size != family_.constants.size) {
      family_.constants = constants_.try_emplace(size, size).first->second;
    }
    family_.weight = weights_[set];
    if (calibration_ != hmp::Calibration::kExact) return;
    if (Rf_isNull(shares_)) {
      family_.shares.assign(1, {1 / size, size});
    } else {
      family_.shares = hmp::tally_shares(
          Rcpp::as<std::vector<double>>(VECTOR_ELT(shares_, set)));
    }
  }

  const Rcpp::NumericVector sizes_;
  const Rcpp::NumericVector weights_;
  SEXP shares_;
  SEXP progress_;
  const hmp::Calibration calibration_;
  std::unordered_map<double, hmp::SizeConstants> constants_;
  hmp::Family family_{hmp::SizeConstants(1), 1, {}};
};

struct ProbabilityColumns {
  explicit ProbabilityColumns(Index rows)
      : values(rows, NA_REAL), logs(rows, NA_REAL) {}

  void set(Index row, const hmp::Probability& probability) {
    values[row] = probability.value;
    logs[row] = probability.log;
  }

  Rcpp::NumericVector values;
  Rcpp::NumericVector logs;
};

}  // namespace

// What is undefined, for want of tests or of weight, is NA.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_hmp_calibrate(SEXP totals, SEXP families) {
  const int* counts = INTEGER_RO(field(totals, "n"));
  const double* weights = REAL_RO(field(totals, "weight"));
  const double* codes = REAL_RO(field(totals, "evidence"));
  const Index sets = Rf_xlength(field(totals, "n"));
  Families all(families);
  ProbabilityColumns mean(sets);
  ProbabilityColumns p(sets);
  ProbabilityColumns worst(sets);
  for (Index set = 0; set < sets; ++set) {
    const hmp::Family& family = all.of(set);
    if (counts[set] == 0 || family.weight == 0) continue;
    const hmp::Evidence evidence(codes[set]);
    if (weights[set] > 0) mean.set(set, capped_ratio(weights[set], evidence));
    p.set(set, family.p_value(evidence, all.calibration()));
    worst.set(set, family.p_value(evidence, hmp::Calibration::kWorstCase));
  }
  return Rcpp::List::create(
      Named("hmp") = mean.values, Named("p.value") = p.values,
      Named("log.p.value") = p.logs, Named("p.worst_case") = worst.values,
      Named("log.hmp") = mean.logs, Named("log.p.worst_case") = worst.logs);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_hmp_critical(const Rcpp::NumericVector& alpha,
                                      SEXP families) {
  Families all(families);
  Rcpp::NumericVector evidence(alpha.size());
  for (Index k = 0; k < alpha.size(); ++k) {
    evidence[k] = all.of(k).critical(alpha[k], all.calibration()).code();
  }
  return evidence;
}
