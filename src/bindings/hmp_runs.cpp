// Scans of R vectors that, in R, would each allocate several copies.
#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <cstring>
#include <functional>
#include <utility>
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

// Calls `scan` with the elements of a logical, numeric or character vector.
template <class Scan>
auto scan_elements(SEXP x, const Scan& scan) {
  if (TYPEOF(x) == STRSXP) return scan(STRING_PTR_RO(x));
  return TYPEOF(x) == REALSXP ? scan(REAL_RO(x)) : scan(INTEGER_RO(x));
}

template <class Continues>
SEXP run_starts(SEXP x, int most, const Continues& continues) {
  const std::vector<int> starts = scan_elements(x, [&](const auto* values) {
    return find_breaks(values, Rf_length(x), most, continues);
  });
  return static_cast<int>(starts.size()) > most ? R_NilValue
                                                : Rcpp::wrap(starts);
}

// As a key, NaN has to equal itself.
std::uint64_t key_of(double value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof(bits));
  return bits;
}
int key_of(int value) { return value; }
SEXP key_of(SEXP value) { return value; }

}  // namespace

// Numbers the distinct elements as they first appear, and says where that is.
// Equal strings in two encodings get two numbers, as do 0 and -0.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_first_seen(SEXP x) {
  const int size = Rf_length(x);
  Rcpp::IntegerVector codes(Rcpp::no_init(size));
  std::vector<int> firsts;
  scan_elements(x, [&, code = codes.begin()](const auto* values) {
    boost::unordered_flat_map<decltype(key_of(*values)), int> seen;
    for (int i = 0; i < size; ++i) {
      const int next = static_cast<int>(firsts.size()) + 1;
      code[i] = seen.try_emplace(key_of(values[i]), next).first->second;
      if (code[i] == next) firsts.push_back(i + 1);
    }
  });
  return Rcpp::List::create(Rcpp::Named("codes") = codes,
                            Rcpp::Named("firsts") = firsts);
}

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

// Is each test new to its set? Tests count from 1, and come set after set.
// [[Rcpp::export(rng = false)]]
Rcpp::LogicalVector core_new_to_set(const Rcpp::IntegerVector& tests,
                                    const Rcpp::IntegerVector& sets,
                                    int test_count) {
  std::vector<int> latest_set(test_count);
  Rcpp::LogicalVector fresh(Rcpp::no_init(tests.size()));
  std::transform(tests.begin(), tests.end(), sets.begin(), fresh.begin(),
                 [&](int test, int set) {
                   return std::exchange(latest_set[test - 1], set) != set;
                 });
  return fresh;
}
