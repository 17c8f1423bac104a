// Clustered chunks and working associations as the core's types, and back.
#ifndef QUASIFIT_BINDINGS_GEE_CONVERT_H
#define QUASIFIT_BINDINGS_GEE_CONVERT_H

#include "bindings/convert.h"
#include "gee/passes.h"

namespace quasifit {

// NULL is independence.
Association as_association(SEXP association);
SEXP to_r(const Association& association);

// A chunk from group_rows() in R, ready for passes.
class ClusteredChunk {
 public:
  ClusteredChunk(SEXP chunk, SEXP engine, const Runtime& runtime);

  ClusterSweep& sweep() { return sweep_; }

 private:
  ClusteredData data_;
  Family family_;
  ClusterSweep sweep_;
};

// Reads a list of a `basis`, `coordinates` and a `working` association.
class FittedPoint {
 public:
  explicit FittedPoint(SEXP core)
      : basis_(as_basis(field(core, "basis"))),
        coordinates_(as_vector(field(core, "coordinates"))),
        association_(as_association(field(core, "working"))) {}

  Evaluation view() const { return {basis_, coordinates_, association_}; }

 private:
  Basis basis_;
  Vector coordinates_;
  Association association_;
};

ClusteredData as_clustered(SEXP chunk);

}  // namespace quasifit

#endif
