// The parallel loop over blocks. Threads start and end within the call, so a
// forked R process is safe.
#ifndef QUASIFIT_KERNEL_PARALLEL_H
#define QUASIFIT_KERNEL_PARALLEL_H

#include <functional>

#include "kernel/runtime.h"

namespace quasifit {

// `thread` is in [0, threads_for(...)), and indexes per-thread scratch space.
using BlockTask = std::function<void(Index block, int thread)>;

int threads_for(Index blocks, const Runtime& runtime);

// Runs `work` on every block. If given, `merge` follows on the same thread,
// one block at a time and in block order, so that sums do not depend on the
// thread count. An exception stops all threads and is rethrown.
void for_each_block(Index blocks, const Runtime& runtime, const BlockTask& work,
                    const BlockTask& merge = nullptr);

}  // namespace quasifit

#endif
