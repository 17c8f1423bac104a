#include <algorithm>

#include "bindings/convert.h"
#include "collinearity/ranks.h"
#include "collinearity/vectors.h"

using namespace quasifit;
using namespace quasifit::collinearity;

// A design of ones, and each variable's scores and their squares, as far as it
// has the distinct values for them. `table` is as for score_ranks().
// [[Rcpp::export(rng = false)]]
SEXP core_normal_scores(SEXP variables, SEXP table) {
  const Index rows = (Rf_xlength(table) + 1) / 2;
  Matrix design(rows, 1 + 2 * Rf_xlength(variables));
  design.col(0).setOnes();
  Index used = 1;
  for (Index k = 0; k < Rf_xlength(variables); ++k) {
    double* scores = design.col(used).data();
    const Index distinct =
        score_ranks(as_doubles(VECTOR_ELT(variables, k), rows), rows,
                    REAL_RO(table), scores);
    times(scores, scores, rows, scores + rows);
    used += std::min<Index>(distinct - 1, 2);
  }
  design.conservativeResize(rows, used);
  return to_r(design);
}

// [[Rcpp::export(rng = false)]]
SEXP core_smallest(SEXP keys, SEXP among, int count) {
  const int* first = INTEGER_RO(among);
  return Rcpp::wrap(smallest(as_doubles(keys, Rf_xlength(keys)),
                             {first, first + Rf_xlength(among)}, count));
}
