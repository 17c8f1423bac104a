// What the host lets one call into the core use.
#ifndef QUASIFIT_KERNEL_RUNTIME_H
#define QUASIFIT_KERNEL_RUNTIME_H

#include <cstddef>
#include <functional>

namespace quasifit {

using Index = std::ptrdiff_t;

struct Runtime {
  int threads = 1;
  // Called on the calling thread alone. It throws to abandon the work.
  std::function<void()> poll = [] {};

  Runtime serial() const { return {1, poll}; }
};

constexpr Index ceil_div(Index count, Index size) {
  return (count + size - 1) / size;
}

}  // namespace quasifit

#endif
