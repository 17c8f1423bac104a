// Scans of R vectors that, in R, would each allocate several copies.
#include <functional>
#include <vector>

#include "bindings/runtime.h"

namespace {

// The elements, counted from 1, for which `continues(previous, element)`
// fails, after the first element. Stops once it has more than `most`.
template <class Value, class Continues>
std::vector<int> find_breaks(const Value* values, int size, std::size_t most,
                             const Continues& continues) {
  std::vector<int> starts{1};
  for (int i = 1; i < size; ++i) {
    if (continues(values[i - 1], values[i])) continue;
    starts.push_back(i + 1);
    if (starts.size() > most) break;
  }
  return starts;
}

template <class Continues>
SEXP run_starts(SEXP x, int most, const Continues& continues) {
  const int size = Rf_length(x);
  const std::vector<int> starts =
      TYPEOF(x) == STRSXP ? find_breaks(STRING_PTR_RO(x), size, most, continues)
      : TYPEOF(x) == REALSXP
          ? find_breaks(REAL_RO(x), size, most, continues)
          : find_breaks(INTEGER_RO(x), size, most, continues);
  return static_cast<int>(starts.size()) > most ? R_NilValue
                                                : Rcpp::wrap(starts);
}

}  // namespace

// Where each run of identical elements starts, or NULL past `most` runs.
// Equal strings in two encodings make two runs.
// [[Rcpp::export(rng = false)]]
SEXP core_equal_runs(SEXP x, int most) {
  return run_starts(x, most, std::equal_to<>());
}

// The same for runs of numbers that never decrease. NA and NaN start a run.
// [[Rcpp::export(rng = false)]]
SEXP core_rising_runs(SEXP x, int most) {
  return run_starts(x, most, std::less_equal<>());
}
