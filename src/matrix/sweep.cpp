#include "matrix/sweep.h"

#include <algorithm>
#include <utility>

#include "kernel/parallel.h"

namespace quasifit {
namespace {

// A narrow tile stays in the first-level cache, and a wide one in the second.
constexpr Index kTileRows = 128;
// Well above the cost of starting a thread or waiting for a turn to merge.
constexpr double kBlockCycles = 3e5;
constexpr Index kFewLevels = 20;
constexpr Index kRowsPerLevel = 10000;

}  // namespace

Sweep::Sweep(const Design& design, Runtime runtime, Index fewest_rows)
    : design_(design), runtime_(std::move(runtime)) {
  capacity_ =
      padded(std::min(std::max(kTileRows, fewest_rows), design.rows() + 1));
  runtime_.threads = threads_for(ceil_div(design.rows(), capacity_), runtime_);
}

double Sweep::read_cost() const {
  return 16 + 1.5 * static_cast<double>(design_.dense.size()) +
         8 * design_.sparse_entries();
}

double Sweep::gram_cost() const {
  const auto dense = static_cast<double>(design_.dense.size());
  const double sparse = design_.sparse_entries();
  return dense * dense / 20 + sparse * (2 * dense + sparse);
}

// A subsample has few rows for each of many levels, so its fit is wild, and
// their exact information costs little more than a read.
bool Sweep::subsample_pays() const {
  const Index levels =
      design_.columns - static_cast<Index>(design_.dense.size());
  return levels <= std::max(kFewLevels, design_.rows() / kRowsPerLevel) ||
         gram_cost() > 2 * read_cost();
}

Index Sweep::tiles_per_block(const Plan& plan) const {
  double cycles = kBlockCycles;
  double row_cost = read_cost();
  if (plan.sums_gram) {
    const auto p = static_cast<double>(design_.columns);
    cycles = std::max(cycles, 32 * p * p);
    row_cost += gram_cost();
  }
  return ceil_div(static_cast<Index>(cycles / row_cost) + 1, capacity_);
}

void Sweep::run(const Basis& basis, const Plan& plan, const Visit& visit,
                const Blocks& sums) {
  const Index spacing = capacity_ * plan.stride;
  const Index tiles = ceil_div(design_.rows(), spacing);
  const Index per_block = tiles_per_block(plan);
  const Index blocks = ceil_div(tiles, per_block);
  const int threads = threads_for(blocks, runtime_);
  while (static_cast<int>(tiles_.size()) < threads) {
    tiles_.emplace_back(design_, capacity_);
  }
  for (int thread = 0; thread < threads; ++thread) tiles_[thread].use(basis);

  const auto work = [&](Index block, int thread) {
    if (sums.open) sums.open(thread);
    const Index last = std::min(tiles, (block + 1) * per_block);
    for (Index tile = block * per_block; tile < last; ++tile) {
      const Index first = tile * spacing;
      tiles_[thread].read(first, std::min(capacity_, design_.rows() - first),
                          first + spacing);
      visit(tiles_[thread], thread);
    }
  };
  const auto in_turn = [&](Index, int thread) { sums.merge(thread); };
  for_each_block(blocks, runtime_, std::cref(work),
                 sums.merge ? BlockTask(in_turn) : nullptr);
}

}  // namespace quasifit
