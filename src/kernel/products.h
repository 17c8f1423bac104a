// Products of a block of columns with vectors and with itself.
#ifndef QUASIFIT_KERNEL_PRODUCTS_H
#define QUASIFIT_KERNEL_PRODUCTS_H

#include <vector>

#include "kernel/pack.h"
#include "kernel/runtime.h"

namespace quasifit {

// Asks the cache for the rows that will be read next, a line at a time. Kernels
// call it from their inner loops, so that waiting for memory overlaps their
// arithmetic.
struct ReadAhead {
  const double* const* line = nullptr;  // addresses as if from the first row
  const double* const* end = nullptr;
  Index row = 0;

  QUASIFIT_INLINE void step() {
    if (line != end) __builtin_prefetch(*line++ + row);
  }
};

// Some of the columns of a wider matrix Z. Coefficients, scores and Gram
// matrices are indexed by `position`. `rows` is padded to whole packs.
struct Columns {
  const double* const* data;
  const Index* position;
  Index count;
  Index rows;
  ReadAhead* ahead;
};

// A column-major matrix whose columns start `stride` apart.
template <class Value>
struct Strided {
  Value* data;
  Index stride;

  Value* operator[](Index column) const { return data + column * stride; }
};

bool all_equal(const double* values, Index rows, double value);
void fill(double value, Index rows, double* to);

// to = (from[first...] - centre) * scale
struct Standardised {
  const double* from;
  double* to;
  double centre;
  double scale;
};

// Does that for `rows` rows of each column, and pads them with zeros.
void standardise(const std::vector<Standardised>& columns, Index first,
                 Index rows, ReadAhead& ahead);

// out = Z coefficients
void multiply(const Columns& z, const double* coefficients, double* out);

// The first `count` columns of out = Z coefficients
void multiply(const Columns& z, Strided<const double> coefficients, Index count,
              Strided<double> out);

// score += Z' values
void add_transposed(const Columns& z, const double* values, double* score);

constexpr Index kGramScratchColumns = 4;

// gram += Z' diag(weights) Z, with each pair of columns added to only one of
// its two cells.
void add_gram(const Columns& z, const double* weights, Strided<double> scratch,
              Strided<double> gram);

// out = diag(Z metric Z'), for a symmetric metric.
void quadratic_forms(const Columns& z, Strided<const double> metric,
                     double* out);

}  // namespace quasifit

#endif
