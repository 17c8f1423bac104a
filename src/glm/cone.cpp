// By Farkas's lemma, v'd >= 0 for every direction of escape exactly when v is a
// non-negative combination of the generators. Lawson and Hanson's non-negative
// least squares decides that, and otherwise its residual is a counterexample.
#include "glm/cone.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>
#include <utility>

namespace quasifit {
namespace {

constexpr double kTolerance = 1e-9;

// The QR factors of the generators that have positive weight.
class ActiveSet {
 public:
  explicit ActiveSet(Index size) : q_(size, size), r_(size, size) {}

  Index size() const { return size_; }

  Vector residual(Vector v) const {
    for (Index k = 0; k < size_; ++k) v -= q_.col(k).dot(v) * q_.col(k);
    return v;
  }

  Vector weights(const Vector& v) const {
    Vector x = q_.leftCols(size_).transpose().lazyProduct(v);
    for (Index k = size_ - 1; k >= 0; --k) {
      x[k] /= r_(k, k);
      x.head(k) -= x[k] * r_.col(k).head(k);
    }
    return x;
  }

  void add(const Vector& generator) {
    q_.col(size_) = residual(residual(generator)).normalized();
    r_.col(size_).head(size_ + 1) =
        q_.leftCols(size_ + 1).transpose().lazyProduct(generator);
    ++size_;
  }

  void remove(Index k) {
    for (--size_; k < size_; ++k) {
      r_.col(k).head(k + 2) = r_.col(k + 1).head(k + 2);
      const double length = std::hypot(r_(k, k), r_(k + 1, k));
      const double c = r_(k, k) / length;
      const double s = r_(k + 1, k) / length;
      const auto rotate = [&](double& a, double& b) {
        std::tie(a, b) = std::pair(c * a + s * b, c * b - s * a);
      };
      rotate(r_(k, k), r_(k + 1, k));
      for (Index j = k + 2; j <= size_; ++j) rotate(r_(k, j), r_(k + 1, j));
      for (Index i = 0; i < q_.rows(); ++i) rotate(q_(i, k), q_(i, k + 1));
    }
  }

 private:
  Matrix q_;
  Matrix r_;
  Index size_ = 0;
};

class Cone {
 public:
  Cone(Matrix generators, const Vector& known, const Runtime& runtime)
      : generators_(std::move(generators)),
        witnesses_{known.normalized()},
        runtime_(runtime) {
    for (auto generator : generators_.colwise()) generator.normalize();
  }

  bool contains(const Vector& v) {
    const auto refutes = [&](const Vector& d) {
      return v.dot(d) < -kTolerance;
    };
    if (std::any_of(witnesses_.begin(), witnesses_.end(), refutes))
      return false;
    const Vector residual = project(v);
    if (residual.norm() <= 10 * kTolerance) return true;
    if (witnesses_.size() < 256)
      witnesses_.emplace_back(-residual.normalized());
    return false;
  }

 private:
  // Generators that have been useful are kept in front and searched first.
  std::optional<Index> most_aligned(const Vector& residual) {
    for (const Index count : {useful_, generators_.cols()}) {
      if (count == 0) continue;
      Index best = 0;
      const double alignment = generators_.leftCols(count)
                                   .transpose()
                                   .lazyProduct(residual)
                                   .maxCoeff(&best);
      if (alignment <= kTolerance * residual.norm()) continue;
      if (best < useful_) return best;
      generators_.col(best).swap(generators_.col(useful_));
      return useful_++;
    }
    return std::nullopt;
  }

  // Moves `weights` toward the least-squares ones, dropping each that hits
  // zero.
  static void restore_signs(const Vector& v, ActiveSet& active,
                            Vector& weights) {
    while (active.size() > 0) {
      const Vector target = active.weights(v);
      Index first = -1;
      double fraction = 1;
      for (Index k = 0; k < active.size(); ++k) {
        if (target[k] >= 0) continue;
        const double reach = weights[k] / (weights[k] - target[k]);
        if (reach <= fraction) std::tie(fraction, first) = std::pair(reach, k);
      }
      weights.head(active.size()) +=
          fraction * (target - weights.head(active.size()));
      if (first < 0) return;
      std::copy(weights.begin() + first + 1, weights.end(),
                weights.begin() + first);
      active.remove(first);
    }
  }

  // What is left of v after its projection on the cone.
  Vector project(const Vector& v) {
    ActiveSet active(v.size());
    Vector weights(v.size());
    Vector residual = v;
    for (Index round = 0; round < 100 + 30 * v.size(); ++round) {
      if (residual.norm() <= kTolerance || active.size() == v.size()) break;
      const std::optional<Index> next = most_aligned(residual);
      if (!next) break;
      weights[active.size()] = 0;
      active.add(generators_.col(*next));
      restore_signs(v, active, weights);
      residual = active.residual(active.residual(v));
      runtime_.poll();
    }
    return residual;
  }

  Matrix generators_;
  Index useful_ = 0;
  std::vector<Vector> witnesses_;  // directions of escape found so far
  const Runtime& runtime_;
};

}  // namespace

std::vector<int> signs_over_cone(const Matrix& generators, const Vector& known,
                                 const Matrix& queries,
                                 const Runtime& runtime) {
  Cone cone(generators, known, runtime);
  std::vector<int> signs;
  for (const auto& query : queries.colwise()) {
    const Vector v = query.normalized();
    signs.push_back(cone.contains(v) ? 1 : cone.contains(-v) ? -1 : 0);
  }
  return signs;
}

}  // namespace quasifit
