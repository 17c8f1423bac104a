// A matrix product in single precision, for work that needs few digits.
#ifndef QUASIFIT_KERNEL_SINGLE_H
#define QUASIFIT_KERNEL_SINGLE_H

#include "kernel/runtime.h"

namespace quasifit {

// A panel holds kPanelWidth columns, row by row. A slab holds kSlabRows rows of
// a multiple of kSlabStep columns, column by column.
constexpr Index kPanelWidth = 32;
constexpr Index kSlabRows = 240;
constexpr Index kSlabStep = 12;

struct Slab {
  const float* values;
  Index rows;
  Index columns;
};

// `rows` is padded to whole packs.
void narrow(const double* from, Index rows, float* to);

// to = diag(weights) slab, with kSlabRows weights.
void weight_rows(const Slab& slab, const float* weights, float* to);

// out += slab' panel, as a panel. It also asks the cache for the next panel.
void add_product(const Slab& slab, const float* panel, const float* next,
                 float* out);

}  // namespace quasifit

#endif
