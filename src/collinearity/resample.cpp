#include "collinearity/resample.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "collinearity/vectors.h"
#include "kernel/parallel.h"
#include "kernel/single.h"

namespace quasifit::collinearity {
namespace {

// The flipped vector and then the null basis, each padded to whole slabs.
std::vector<std::vector<float>> flip_weights(const NullSpace& null,
                                             const double* flipped) {
  std::vector<std::vector<float>> weights;
  for (Index k = 0; flipped != nullptr && k <= null.rank(); ++k) {
    const double* column = k == 0 ? flipped : null.basis(k - 1);
    weights.emplace_back(column, column + null.rows());
    weights.back().resize(ceil_div(null.rows(), kSlabRows) * kSlabRows);
  }
  return weights;
}

// Takes one block of candidates at a time through all the draws.
class Resampler {
 public:
  Resampler(const Problem& problem, const Draws& draws, Index capacity)
      : projector_(problem),
        draws_(draws),
        rows_(problem.null.rows()),
        capacity_(capacity),
        panels_(static_cast<Index>(draws.panels.size())),
        slabs_(ceil_div(rows_, kSlabRows) * kSlabRows * capacity),
        weighted_(kSlabRows * capacity),
        products_(panels_ * kPanelWidth * capacity),
        tally_(0) {}

  void run(const Selection& block,
           const std::vector<std::vector<float>>& weights) {
    load(block);
    multiply(weights.empty() ? nullptr : weights[0].data(), products_);
    for (float& product : products_) product *= product;
    if (weights.size() > 1) standardise_flips(weights);
    count(block.count);
  }

  void add_to(Tally& all) const {
    for (std::size_t k = 0; k < all.total.size(); ++k) {
      all.largest[k] = std::max(all.largest[k], tally_.largest[k]);
      all.total[k] += tally_.total[k];
      all.beyond[k] += tally_.beyond[k];
    }
  }

 private:
  void load(const Selection& block) {
    columns_ = ceil_div(block.count, kSlabStep) * kSlabStep;
    for (Index j = 0; j < block.count; ++j) {
      projector_.find(block[j]);
      for (Index first = 0; first < rows_; first += kSlabRows) {
        narrow(projector_.direction() + first,
               std::min(kSlabRows, padded(rows_) - first),
               &slabs_[first * capacity_ + j * kSlabRows]);
      }
    }
  }

  // out = U' diag(weights) panels
  void multiply(const float* weights, std::vector<float>& out) {
    std::fill(out.begin(), out.end(), 0.0F);
    for (Index first = 0; first < rows_; first += kSlabRows) {
      Slab slab = {&slabs_[first * capacity_],
                   std::min(kSlabRows, rows_ - first), columns_};
      if (weights != nullptr) {
        weight_rows(slab, weights + first, weighted_.data());
        slab.values = weighted_.data();
      }
      const auto part = [&](Index k) {
        return draws_.panels[k % panels_] + first * kPanelWidth;
      };
      for (Index k = 0; k < panels_; ++k) {
        add_product(slab, part(k), part(k + 1),
                    &out[k * capacity_ * kPanelWidth]);
      }
    }
  }

  // Under signs F, the score u'F r has variance 1 - |Q'F u|^2.
  void standardise_flips(const std::vector<std::vector<float>>& weights) {
    std::vector<float> variance(products_.size(), 1.0F);
    std::vector<float> along(products_.size());
    for (std::size_t k = 1; k < weights.size(); ++k) {
      multiply(weights[k].data(), along);
      for (std::size_t i = 0; i < along.size(); ++i) {
        variance[i] -= along[i] * along[i];
      }
    }
    // Where F u lies in the null space, both terms are only rounding.
    for (std::size_t i = 0; i < along.size(); ++i) {
      products_[i] /= std::max(variance[i], 1e-5F);
    }
  }

  void count(Index candidates) {
    tally_ = Tally(panels_ * kPanelWidth);
    for (Index k = 0; k < panels_ * kPanelWidth; ++k) {
      const float* squares =
          &products_[k / kPanelWidth * capacity_ * kPanelWidth +
                     k % kPanelWidth];
      double largest = 0;
      double total = 0;
      Index beyond = 0;
      for (Index j = 0; j < candidates; ++j) {
        const double square = squares[j * kPanelWidth];
        largest = std::max(largest, square);
        total += square;
        beyond += static_cast<Index>(square >= draws_.threshold);
      }
      tally_.largest[k] = largest;
      tally_.total[k] = total;
      tally_.beyond[k] = static_cast<double>(beyond);
    }
  }

  Projector projector_;
  const Draws& draws_;
  Index rows_;
  Index capacity_;
  Index panels_;
  Index columns_ = 0;
  std::vector<float> slabs_;
  std::vector<float> weighted_;
  std::vector<float> products_;
  Tally tally_;
};

}  // namespace

void pack_draws(const NullSpace& null, const double* columns, Index count,
                bool are_signs, float* panel) {
  const Index rows = null.rows();
  const Workspace work(rows, kPanelWidth + 1);
  double scales[kPanelWidth];
  for (Index k = 0; k < count; ++k) {
    const double* column = columns + k * rows;
    rescale(column, rows, 0, 1, work[k]);
    scales[k] = 1;
    if (are_signs) continue;
    const double after = null.project(work[k], work[kPanelWidth]);
    // A draw that the null fits exactly has no direction.
    const bool is_fitted = after <= 1e-20 * dot(column, column, rows);
    scales[k] = is_fitted ? 0 : 1 / std::sqrt(after);
  }
  for (Index i = 0; i < rows; ++i) {
    for (Index k = 0; k < kPanelWidth; ++k) {
      *panel++ = k < count ? static_cast<float>(work[k][i] * scales[k]) : 0;
    }
  }
}

Tally resample(const Problem& problem, const Selection& chosen,
               const Draws& draws, const Runtime& runtime,
               const Report& report) {
  const auto weights = flip_weights(problem.null, draws.flipped);
  // Wider blocks read the draws less often, but take more memory.
  const Index size =
      kSlabStep * std::clamp<Index>(200000 / problem.null.rows(), 1, 8);
  const Index blocks = ceil_div(chosen.count, size);
  std::vector<std::unique_ptr<Resampler>> workers(threads_for(blocks, runtime));
  Tally tally(static_cast<Index>(draws.panels.size()) * kPanelWidth);
  for_each_block(
      blocks, runtime,
      [&](Index block, int thread) {
        auto& worker = workers[thread];
        if (!worker) worker = std::make_unique<Resampler>(problem, draws, size);
        const Index first = block * size;
        const Index count = std::min(size, chosen.count - first);
        worker->run(chosen.part(first, count), weights);
        if (thread == 0) report(first + count);
      },
      [&](Index, int thread) { workers[thread]->add_to(tally); });
  return tally;
}

}  // namespace quasifit::collinearity
