#include "solve/anderson.h"

#include <algorithm>

namespace quasifit {
namespace {

constexpr Index kDepth = 4;

}  // namespace

Vector Anderson::accelerate(const Vector& point, const Vector& step,
                            const Cholesky& metric) {
  if (static_cast<Index>(history_.size()) > kDepth) history_.pop_back();
  history_.insert(history_.begin(), {point, step});
  const Index depth =
      std::min(static_cast<Index>(history_.size()) - 1, step.size());
  if (depth == 0) return step;

  Matrix changes(step.size(), depth);
  for (Index k = 0; k < depth; ++k) {
    changes.col(k) = metric.whiten(history_[k].step - history_[k + 1].step);
  }
  // The factor passes over a change that newer ones already explain.
  const Vector weights =
      Cholesky(changes.transpose().lazyProduct(changes), Flags(depth, 0))
          .solve(changes.transpose().lazyProduct(metric.whiten(step)));
  Vector better = step;
  for (Index k = 0; k < depth; ++k) {
    const Iterate& newer = history_[k];
    const Iterate& older = history_[k + 1];
    better -=
        weights[k] * (newer.point - older.point + newer.step - older.step);
  }
  return better;
}

}  // namespace quasifit
