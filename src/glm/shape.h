// The sums that estimate how the variance changes with the mean.
#ifndef QUASIFIT_GLM_SHAPE_H
#define QUASIFIT_GLM_SHAPE_H

#include <cmath>
#include <optional>

#include "glm/data.h"

namespace quasifit {

// g = d log V / d parameter, up to a constant.
struct ShapeSlope {
  double typical_mean;
  // For mu + mu^2 / k, the second term's share of the variance at the typical
  // mean. None for a power.
  std::optional<double> share;

  double operator()(double mu) const {
    const double ratio = mu / typical_mean;
    return share ? (ratio - 1) / (1 + *share * (ratio - 1))
                 : std::log(std::abs(ratio));
  }
};

// With h the leverage and r the Pearson residual.
struct ShapeSums {
  double df = 0;   // 1 - h
  double g = 0;    // (1 - h) g
  double g2 = 0;   // (1 - h) g^2
  double r2 = 0;   // r^2
  double r2g = 0;  // r^2 g
};

struct ShapePoint {
  Basis basis;
  Vector coordinates;
  Matrix inverse_information;
  ShapeSlope slope;
};

ShapeSums sum_shape(const Data& data, const Family& family,
                    const ShapePoint& at, const Runtime& runtime);

}  // namespace quasifit

#endif
