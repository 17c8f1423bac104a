#include "kernel/parallel.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace quasifit {
namespace {

class BlockQueue {
 public:
  BlockQueue(Index blocks, const BlockTask& work, const BlockTask& merge)
      : blocks_(blocks), work_(work), merge_(merge) {}

  void drain(int thread, const Runtime& runtime) {
    try {
      for (Index block = next_++; block < blocks_; block = next_++) {
        work_(block, thread);
        if (merge_) merge_in_turn(block, thread);
        if (thread == 0 && blocks_ > 1) runtime.poll();
      }
    } catch (...) {
      fail(std::current_exception());
    }
  }

  void fail(const std::exception_ptr& error) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (!error_) error_ = error;
    next_ = blocks_;
    turn_changed_.notify_all();
  }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  void merge_in_turn(Index block, int thread) {
    // Blocks take about equally long, so the wait is usually shorter than
    // the time that a sleeping thread needs to wake.
    for (int spin = 0; spin < 200 && turn_ != block; ++spin) {
      std::this_thread::yield();
    }
    std::unique_lock<std::mutex> lock(mutex_);
    turn_changed_.wait(lock, [&] { return turn_ == block || error_; });
    if (error_) return;
    merge_(block, thread);
    ++turn_;
    turn_changed_.notify_all();
  }

  const Index blocks_;
  const BlockTask& work_;
  const BlockTask& merge_;
  std::atomic<Index> next_{0};
  std::atomic<Index> turn_{0};
  std::exception_ptr error_;
  std::mutex mutex_;
  std::condition_variable turn_changed_;
};

}  // namespace

int threads_for(Index blocks, const Runtime& runtime) {
  return static_cast<int>(std::clamp<Index>(blocks, 1, runtime.threads));
}

void for_each_block(Index blocks, const Runtime& runtime, const BlockTask& work,
                    const BlockTask& merge) {
  BlockQueue queue(blocks, work, merge);
  std::vector<std::thread> helpers;
  try {
    for (int thread = 1; thread < threads_for(blocks, runtime); ++thread) {
      helpers.emplace_back([&, thread] { queue.drain(thread, runtime); });
    }
  } catch (...) {
    queue.fail(std::current_exception());
  }
  queue.drain(0, runtime);
  for (std::thread& helper : helpers) helper.join();
  queue.rethrow();
}

}  // namespace quasifit
