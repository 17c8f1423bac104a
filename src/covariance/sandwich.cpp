#include "covariance/sandwich.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "matrix/decompositions.h"

namespace quasifit {
namespace {

// Traces sum to the rank, so few clusters are above this.
constexpr double kLargestSeriesTrace = 0.1;
constexpr double kSeriesError = 1e-13;
// A direction with leverage this close to 1 has no residual to learn from.
constexpr double kSaturated = 1e-7;

using RowMajor =
    Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

auto as_eigen(const RowBlock& x) {
  return Eigen::Map<RowMajor, 0, Eigen::OuterStride<>>(
      x.data, x.rows, x.columns, Eigen::OuterStride<>(x.stride));
}

RowBlock copy_of(const Matrix& x, RowBuffer& buffer) {
  return buffer.copy({x.data(), 1, x.rows()}, x.rows(), x.cols());
}

RowBlock product(const LeftFactor& left, Index rows, const RowBlock& right,
                 RowBuffer& buffer) {
  const RowBlock out = buffer.shape(rows, right.columns);
  set_product(left, right, out);
  return out;
}

// The variance of a Wishart-like matrix with this mean, summed over entries.
double total_variance(const Matrix& x) {
  return x.squaredNorm() + x.trace() * x.trace();
}

}  // namespace

SandwichSums::SandwichSums(const SandwichPlan& plan, double* flat) : size(0) {
  const auto take = [&](Index rows, Index columns) {
    const RowBlock block{flat != nullptr ? flat + size : nullptr, rows, columns,
                         padded(columns)};
    size += rows * block.stride;
    return block;
  };
  const Index rank = plan.root.cols();
  const Index count = plan.contrasts.cols();
  meat = take(rank, rank);
  saturated = take(rank, rank);
  expectation = take(plan.joint ? count : 1, count);
  variability = take(1, plan.joint ? 1 : count);
  if (!plan.with_overlap) {
    overlap = take(0, 0);
  } else if (plan.joint) {
    overlap = take(rank * count, rank * count);
  } else {
    overlap = take(rank * (rank + 1) / 2, count);
  }
}

Sandwich::Sandwich(const SandwichPlan& plan) : plan_(plan) {
  const Index p = plan.root.rows();
  const Index count = plan.contrasts.cols();
  Matrix targets = Matrix::Zero(p + 1, count + 1);
  if (count > 0) targets.topLeftCorner(p, count) = plan.root * plan.contrasts;
  targets(p, count) = 1;
  root_ = copy_of(plan.root, buffers_.root);
  targets_ = copy_of(targets, buffers_.targets);
}

// A rotation of a cluster's rows changes none of the sums, and leaves no more
// rows than columns.
RowBlock Sandwich::compress(const RowBlock& rows) {
  tall_ = as_eigen(rows);
  const Index p = rows.columns - 1;
  Vector scratch(rows.columns);
  for (Index j = 0; j < p; ++j) {
    const Index below = rows.rows - j - 1;
    double tau = 0;
    double length = 0;
    tall_.col(j).tail(below + 1).makeHouseholderInPlace(tau, length);
    tall_.bottomRightCorner(below + 1, p - j)
        .applyHouseholderOnTheLeft(tall_.col(j).tail(below), tau,
                                   scratch.data());
    tall_(j, j) = length;
    tall_.col(j).segment(j + 1, p - j - 1).setZero();
  }
  return buffers_.compressed.copy({tall_.data(), 1, tall_.rows()}, p, p + 1);
}

// The binomial series of (I - H)^-power, by Horner's rule.
RowBlock Sandwich::correction_by_series(const RowBlock& leverage,
                                        double trace) {
  const Index m = leverage.rows;
  int terms = 0;
  double coefficients[16] = {1};
  for (double rest = trace; rest > kSeriesError; rest *= trace) {
    coefficients[terms + 1] =
        coefficients[terms] * (plan_.power + terms) / (terms + 1);
    ++terms;
  }
  RowBlock sum = buffers_.correction.shape(m, m);
  RowBlock next = buffers_.spare.shape(m, m);
  std::fill_n(sum.data, m * sum.stride, 0.0);
  for (int k = terms; k >= 0; --k) {
    if (k < terms) {
      set_product(plain(leverage), sum, next);
      std::swap(sum, next);
    }
    for (Index i = 0; i < m; ++i) sum[i][i] += coefficients[k];
  }
  return sum;
}

RowBlock Sandwich::correction(const RowBlock& leverage, const RowBlock& scaled,
                              const SandwichSums& sums) {
  const double trace = plan_.power > 0 ? as_eigen(leverage).trace() : 0;
  if (!(trace > kLargestSeriesTrace)) {
    return correction_by_series(leverage, trace);
  }
  const Eigen::SelfAdjointEigenSolver<Matrix> spectrum(
      Matrix(as_eigen(leverage)));
  const Vector factors = spectrum.eigenvalues().unaryExpr([&](double value) {
    return 1 - value > kSaturated ? std::pow(1 - value, -plan_.power) : 0;
  });
  for (Index k = 0; k < factors.size(); ++k) {
    if (factors[k] > 0) continue;
    const RowBlock direction =
        product({spectrum.eigenvectors().col(k).data(), 0, 1}, 1, scaled,
                buffers_.score);
    add_product(transposed(direction), direction, sums.saturated);
  }
  const Matrix weighted = spectrum.eigenvectors() * factors.asDiagonal();
  return copy_of(weighted * spectrum.eigenvectors().transpose(),
                 buffers_.correction);
}

void Sandwich::add_cluster(RowBlock rows, const SandwichSums& sums) {
  if (rows.rows > rows.columns + kWidestPack) rows = compress(rows);
  const Index m = rows.rows;
  const Index rank = root_.columns;
  const Index count = targets_.columns - 1;
  const RowBlock scaled = product(plain(rows), m, root_, buffers_.scaled);
  const RowBlock flipped = buffers_.flipped.copy(transposed(scaled), rank, m);
  const RowBlock leverage =
      product(plain(scaled), m, flipped, buffers_.leverage);
  const RowBlock raw = product(plain(rows), m, targets_, buffers_.raw);
  const RowBlock corrected = product(plain(correction(leverage, scaled, sums)),
                                     m, raw, buffers_.corrected);

  const RowBlock score = product({corrected.data + count, 0, corrected.stride},
                                 1, scaled, buffers_.score);
  add_product(transposed(score), score, sums.meat);
  if (count == 0) return;

  const RowBlock targets = corrected.left(count);
  const RowBlock reach = product(plain(flipped), rank, targets, buffers_.reach);
  const RowBlock fitted = product(plain(leverage), m, targets, buffers_.fitted);
  if (plan_.joint) {
    add_joint(targets, fitted, reach, sums);
  } else {
    add_separate(targets, fitted, reach, sums);
  }
}

// The overlap pairs each cluster with itself too, so that is taken off here.
void Sandwich::add_separate(const RowBlock& corrected, const RowBlock& fitted,
                            const RowBlock& reach,
                            const SandwichSums& sums) const {
  for (Index s = 0; s < corrected.columns; ++s) {
    double own = 0;
    double self = 0;
    for (Index i = 0; i < corrected.rows; ++i) {
      own += corrected[i][s] * (corrected[i][s] - fitted[i][s]);
      self += corrected[i][s] * fitted[i][s];
    }
    sums.expectation[0][s] += own;
    sums.variability[0][s] +=
        2 * (own * own - (plan_.with_overlap ? self * self : 0));
  }
  if (plan_.with_overlap) add_column_squares(reach, sums.overlap);
}

void Sandwich::add_joint(const RowBlock& corrected, const RowBlock& fitted,
                         const RowBlock& reach, const SandwichSums& sums) {
  const Index count = corrected.columns;
  const auto inner = [&](const RowBlock& right) -> Matrix {
    return as_eigen(
        product(transposed(corrected), count, right, buffers_.spare));
  };
  const Matrix self = inner(fitted);
  const Matrix own = inner(corrected) - self;
  as_eigen(sums.expectation) += own;
  sums.variability[0][0] += total_variance(own);
  if (!plan_.with_overlap) return;
  sums.variability[0][0] -= total_variance(self);
  const RowBlock flat = buffers_.score.shape(1, reach.rows * count);
  Eigen::Map<Matrix>(flat.data, reach.rows, count) = as_eigen(reach);
  add_product(transposed(flat), flat, sums.overlap);
}

}  // namespace quasifit
