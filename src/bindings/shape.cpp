// One chunk's share of the equation for a variance's parameter.
#include "glm/shape.h"

#include "bindings/convert.h"

using namespace quasifit;

// `point` has the fields of ShapePoint and ShapeSlope. Every result adds.
// [[Rcpp::export(rng = false)]]
SEXP core_shape_sums(SEXP chunk, SEXP engine, SEXP point, SEXP options) {
  ShapePoint at{as_basis(field(point, "basis")),
                as_vector(field(point, "coordinates")),
                as_matrix(field(point, "inverse_information")),
                {Rf_asReal(field(point, "typical_mean")), std::nullopt}};
  if (SEXP share = field(point, "share"); !Rf_isNull(share)) {
    at.slope.share = Rf_asReal(share);
  }
  const ShapeSums sums =
      sum_shape(as_data(chunk), as_family(engine), at, as_runtime(options));
  return named_list({{"df", Owned(Rf_ScalarReal(sums.df))},
                     {"g", Owned(Rf_ScalarReal(sums.g))},
                     {"g2", Owned(Rf_ScalarReal(sums.g2))},
                     {"r2", Owned(Rf_ScalarReal(sums.r2))},
                     {"r2g", Owned(Rf_ScalarReal(sums.r2g))}});
}
