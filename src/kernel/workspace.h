// Scratch columns for the kernels.
#ifndef QUASIFIT_KERNEL_WORKSPACE_H
#define QUASIFIT_KERNEL_WORKSPACE_H

#include <cstddef>
#include <memory>

#include "kernel/pack.h"
#include "kernel/runtime.h"

namespace quasifit {

// Kernels work on whole packs, so row counts are padded to this.
constexpr Index padded(Index rows) {
  return ceil_div(rows, kWidestPack) * kWidestPack;
}

// Uninitialised columns that start on cache lines.
class Workspace {
 public:
  Workspace() = default;
  // The extra pack keeps columns from competing for the same cache sets.
  Workspace(Index rows, Index columns)
      : stride_(padded(rows) + kWidestPack), columns_(columns) {
    auto bytes = sizeof(double) * (stride_ * columns + kWidestPack);
    storage_.reset(new double[bytes / sizeof(double)]);
    void* first = storage_.get();
    first_ = static_cast<double*>(
        std::align(sizeof(double) * kWidestPack, sizeof(double), first, bytes));
  }

  double* operator[](Index column) const { return first_ + column * stride_; }
  Index stride() const { return stride_; }
  Index columns() const { return columns_; }

 private:
  Index stride_ = 0;
  Index columns_ = 0;
  std::unique_ptr<double[]> storage_;
  double* first_ = nullptr;
};

}  // namespace quasifit

#endif
