// One read of a design, tile by tile, on several threads.
#ifndef QUASIFIT_MATRIX_SWEEP_H
#define QUASIFIT_MATRIX_SWEEP_H

#include <functional>
#include <vector>

#include "matrix/tile.h"

namespace quasifit {

class Sweep {
 public:
  struct Plan {
    Index stride = 1;        // read every stride-th tile
    bool sums_gram = false;  // so a merge costs p^2, and should be rare
  };
  using Visit = std::function<void(const Tile& tile, int thread)>;
  // For sums. Each block of tiles is opened, visited and merged by one thread.
  // Neither the blocks nor the order of merging depend on the thread count.
  struct Blocks {
    std::function<void(int thread)> open;
    std::function<void(int thread)> merge;
  };

  Sweep(const Design& design, Runtime runtime, Index fewest_rows = 0);

  // The most rows in a tile, and the most threads.
  Index capacity() const { return capacity_; }
  int threads() const { return runtime_.threads; }

  // Rough processor cycles per row to read it, and to add it to a Gram matrix.
  double read_cost() const;
  double gram_cost() const;
  // Whether a fit to a subsample of the rows is a good way to start.
  bool subsample_pays() const;

  void run(const Basis& basis, const Plan& plan, const Visit& visit,
           const Blocks& sums = {});

 private:
  Index tiles_per_block(const Plan& plan) const;

  const Design& design_;
  Runtime runtime_;
  Index capacity_;
  std::vector<Tile> tiles_;
};

}  // namespace quasifit

#endif
