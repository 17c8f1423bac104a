#include "gee/correlation.h"

#include <algorithm>
#include <cmath>

#include "gee/moments.h"
#include "matrix/decompositions.h"

namespace quasifit {
namespace {

constexpr int kMostNewtonSteps = 100;
constexpr double kLeastPositiveAlpha = 1e-6;

// One over the dispersion, and zero for a perfect fit.
double precision_of(const Vector& sums) {
  return sums[Moment::kSquares] > 0
             ? sums[Moment::kRows] / sums[Moment::kSquares]
             : 0;
}

CorrelationEstimate exchangeable(const CorrelationRules& rules,
                                 const Vector& sums, double& alpha) {
  const double pairs = std::max(sums[Moment::kPairs + 1], 1.0);
  const double free = sums[Moment::kPairs] * precision_of(sums) / pairs;
  const double room = 1 - rules.least_eigenvalue;
  alpha =
      std::clamp(free, -room / std::max(rules.largest_cluster - 1, 1.0), room);
  return {true, alpha != free};
}

// Newton's method from the last estimate, kept inside a shrinking bracket.
CorrelationEstimate autoregressive(const CorrelationRules& rules,
                                   const std::function<Vector()>& moments,
                                   double& alpha) {
  const double highest = 1 - rules.least_eigenvalue;
  const double lowest = rules.whole_lags ? -highest : kLeastPositiveAlpha;
  double below = -kInfinity;
  double above = kInfinity;
  alpha = std::clamp(alpha, lowest, highest);
  for (int step = 0; step < kMostNewtonSteps; ++step) {
    const Vector sums = moments();
    if (!sums.allFinite()) return {false, false};
    const double* pairs = &sums[Moment::kPairs];
    const double slope = pairs[2] - 2 * precision_of(sums) * pairs[0];
    const double bend = pairs[3] - 2 * precision_of(sums) * pairs[1];
    if (slope == 0) break;
    (slope > 0 ? above : below) = alpha;
    double next = alpha - slope / bend;
    const bool newton = bend > 0 && next >= below && next <= above;
    if (!newton) next = (std::max(below, -1.0) + std::min(above, 1.0)) / 2;
    next = std::clamp(next, lowest, highest);
    const double change = std::abs(next - alpha) / (1 - std::abs(next));
    alpha = next;
    if (change < (newton ? 1e-7 : 1e-13)) break;
  }
  return {true, alpha == highest || alpha == -highest};
}

// The smallest eigenvalue of any cluster's matrix, if that is under the rules'.
double least_eigenvalue(const CorrelationRules& rules, const Matrix& table) {
  double least = rules.least_eigenvalue;
  Matrix shifted;
  for (const std::vector<int>& waves : rules.patterns) {
    const auto size = static_cast<Index>(waves.size());
    shifted = Matrix::NullaryExpr(size, size, [&](Index j, Index k) {
      return j == k ? 1 - least : table(waves[j] - 1, waves[k] - 1);
    });
    if (Eigen::LLT<Matrix>(shifted).info() == Eigen::Success) continue;
    least +=
        Eigen::SelfAdjointEigenSolver<Matrix>(shifted, Eigen::EigenvaluesOnly)
            .eigenvalues()[0];
  }
  return least;
}

CorrelationEstimate by_wave(const CorrelationRules& rules, const Vector& sums,
                            Matrix& table) {
  const Index cells = table.size();
  const auto parameter = [&](Index cell) {
    return static_cast<Index>(rules.parameter(cell));
  };
  const auto count = static_cast<Index>(rules.parameter.maxCoeff()) + 1;
  Matrix pooled = Matrix::Zero(2, count);
  for (Index cell = 0; cell < cells; ++cell) {
    pooled.col(parameter(cell)) += sums.segment<2>(Moment::kPairs + 2 * cell);
  }
  pooled(0, 0) = 0;
  for (Index cell = 0; cell < cells; ++cell) {
    table(cell) = precision_of(sums) * pooled(0, parameter(cell)) /
                  std::max(pooled(1, parameter(cell)), 1.0);
  }
  // Moving toward the identity moves every eigenvalue toward 1.
  const double least = least_eigenvalue(rules, table);
  table *= (1 - rules.least_eigenvalue) / (1 - least);
  table.diagonal().setOnes();
  return {true, least < rules.least_eigenvalue};
}

}  // namespace

CorrelationEstimate estimate_correlation(const CorrelationRules& rules,
                                         const std::function<Vector()>& moments,
                                         Association& association) {
  if (association.form == Form::autoregressive) {
    return autoregressive(rules, moments, association.alpha);
  }
  const Vector sums = moments();
  if (!sums.allFinite()) return {false, false};
  return association.form == Form::exchangeable
             ? exchangeable(rules, sums, association.alpha)
             : by_wave(rules, sums, association.table);
}

}  // namespace quasifit
