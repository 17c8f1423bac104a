#include "solve/cholesky.h"

#include <algorithm>
#include <cmath>

namespace quasifit {
namespace {

constexpr Index kPanel = 48;

}  // namespace

Cholesky::Cholesky(const Matrix& gram, const Flags& excluded,
                   const Runtime& runtime)
    : root_(gram.rows(), gram.rows()), scale_(gram.rows()) {
  const Index p = gram.rows();
  for (Index j = 0; j < p; ++j) {
    const bool positive = gram(j, j) > 0;
    scale_[j] = excluded[j] == 0 && positive ? 1 / std::sqrt(gram(j, j)) : 0;
    complete_ = complete_ && (positive || excluded[j] != 0);
    indefinite_ = indefinite_ || (gram(j, j) < 0 && excluded[j] == 0);
  }
  for (Index j = 0; j < p; ++j) {
    root_.col(j) = gram.col(j).cwiseProduct(scale_) * scale_[j];
  }
  for (Index first = 0; first < p; first += kPanel) {
    const Index last = std::min(p, first + kPanel);
    factor_panel(first, last);
    if (last == p) break;
    root_.bottomRightCorner(p - last, p - last)
        .selfadjointView<Eigen::Lower>()
        .rankUpdate(root_.block(last, first, p - last, last - first), -1);
    runtime.poll();
  }
}

void Cholesky::factor_panel(Index first, Index last) {
  const Index p = columns();
  for (Index j = first; j < last; ++j) {
    auto column = root_.col(j).tail(p - j);
    for (Index k = first; k < j; ++k) {
      column -= root_(j, k) * root_.col(k).tail(p - j);
    }
    if (column[0] > kResolution * kResolution) {
      column *= 1 / std::sqrt(column[0]);
    } else {
      complete_ = complete_ && !in_use(j);
      indefinite_ = indefinite_ || column[0] < -kResolution * kResolution;
      scale_[j] = 0;
      column.setZero();
      column[0] = 1;
    }
  }
}

void Cholesky::forward(Vector& x) const {
  for (Index j = 0, p = columns(); j < p; ++j) {
    x[j] = in_use(j) ? x[j] / root_(j, j) : 0;
    x.tail(p - j - 1) -= x[j] * root_.col(j).tail(p - j - 1);
  }
}

void Cholesky::backward(Vector& x) const {
  for (Index p = columns(), j = p - 1; j >= 0; --j) {
    x[j] -= root_.col(j).tail(p - j - 1).dot(x.tail(p - j - 1));
    x[j] /= root_(j, j);
  }
}

Vector Cholesky::solve(const Vector& right) const {
  Vector x = right.cwiseProduct(scale_);
  forward(x);
  backward(x);
  x.array() *= scale_.array();
  return x;
}

Vector Cholesky::whiten(const Vector& step) const {
  Vector x = (scale_.array() > 0).select(step.cwiseQuotient(scale_), 0.0);
  for (Index j = 0, p = columns(); j < p; ++j) {
    x[j] = root_.col(j).tail(p - j).dot(x.tail(p - j));
  }
  return x;
}

double Cholesky::length_of_terms(const Vector& x) const {
  return (scale_.array() > 0).select(x.cwiseQuotient(scale_), 0.0).norm();
}

double Cholesky::log_determinant() const {
  double total = 0;
  for (Index j = 0; j < columns(); ++j) {
    if (in_use(j)) total += 2 * std::log(root_(j, j) / scale_[j]);
  }
  return total;
}

// By panels, so that the zeros below the diagonal cost nothing.
Matrix Cholesky::residual_directions() const {
  const Index p = columns();
  Matrix directions = Matrix::Identity(p, p);
  for (Index first = 0; first < p; first += kPanel) {
    const Index last = std::min(p, first + kPanel);
    root_.topLeftCorner(last, last)
        .transpose()
        .triangularView<Eigen::Upper>()
        .solveInPlace(directions.block(0, first, last, last - first));
  }
  return directions;
}

Matrix Cholesky::inverse() const {
  const Index p = columns();
  Matrix factor = residual_directions();
  for (Index j = 0; j < p; ++j) {
    factor.col(j).array() *= scale_.array() * (in_use(j) ? 1.0 : 0.0);
  }
  Matrix inverse = Matrix::Zero(p, p);
  for (Index first = 0; first < p; first += kPanel) {
    const Index last = std::min(p, first + kPanel);
    inverse.topLeftCorner(last, last)
        .selfadjointView<Eigen::Lower>()
        .rankUpdate(factor.block(0, first, last, last - first), 1);
  }
  return inverse.selfadjointView<Eigen::Lower>();
}

// The inverse of the factor with its signs set against it bounds the inverse.
double Cholesky::inverse_bound() const {
  Vector sums = Vector::Ones(columns());
  double largest = 0;
  for (Index j = 0; j < columns(); ++j) {
    const double sum = sums[j] / root_(j, j);
    for (Index i = j + 1; i < columns(); ++i)
      sums[i] += sum * std::abs(root_(i, j));
    largest = std::max(largest, sum);
  }
  return largest;
}

// Power iteration, from a start that follows no pattern a design would have.
double Cholesky::inverse_norm() const {
  Vector x(columns());
  for (Index j = 0; j < columns(); ++j) {
    const double position = static_cast<double>(j + 1) * 0.6180339887;
    x[j] = position - std::floor(position) - 0.4;
  }
  for (int round = 0; round < 2; ++round) {
    x.normalize();
    forward(x);
    backward(x);
  }
  return std::sqrt(x.norm());
}

}  // namespace quasifit
