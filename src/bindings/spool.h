// Columns of data in parts that wait in files between passes.
#ifndef QUASIFIT_BINDINGS_SPOOL_H
#define QUASIFIT_BINDINGS_SPOOL_H

#include <memory>

#include "bindings/runtime.h"

namespace quasifit {

// Maps the file for which core_spool() returned `values`, which must hold
// `rows` doubles. Null if `values` is an ordinary vector.
std::shared_ptr<const double> map_spooled(SEXP values, Index rows);

}  // namespace quasifit

#endif
