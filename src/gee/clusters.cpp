#include "gee/clusters.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "kernel/parallel.h"

namespace quasifit {
namespace {

constexpr Index kBatchRows = 256;
// Enough blocks to share out, each well above the cost of a merge.
constexpr Index kFewestBlockRows = 1024;
constexpr Index kMostBlocks = 32;
// Far in a link's tail a variance underflows, and the row carries nothing.
constexpr double kVanishedVariance = 1e-300;

}  // namespace

ClusterBatch::ClusterBatch(const ClusteredData& data, const Family& family,
                           Index capacity)
    : data_(data),
      family_(family),
      capacity_(capacity),
      tile_(data.data.design, capacity),
      values_(capacity),
      columns_(capacity, data.data.design.columns) {}

bool ClusterBatch::read(const Reading& reading, Index first_cluster,
                        Index last_cluster) {
  first_ = first_cluster;
  last_ = last_cluster;
  const Index first_row = data_.start(first_);
  const Index count = data_.start(last_) - first_row;
  residual_.resize(count);
  detail_.resize(reading.detail ? count : 0);
  rows_ = buffer_.shape(reading.rows ? count : 0, columns_.columns() + 1);
  units_ = {};
  for (Index at = 0; at < count; at += capacity_) {
    tile_.read(first_row + at, std::min(capacity_, count - at));
    values_.read(data_.data, tile_);
    if (!values_.predict(tile_, reading.coordinates) ||
        !family_.evaluate(values_.family, tile_.selection(), reading.detail)) {
      return false;
    }
    standardise(at);
    if (reading.detail) keep_detail(at);
    if (reading.rows) keep_rows(at);
  }
  return true;
}

// Leaves sqrt(w / V) in the tile's weight().
void ClusterBatch::standardise(Index at) {
  const Index count = tile_.rows();
  const auto view = [count](double* values) {
    return Eigen::Map<Eigen::ArrayXd>(values, count);
  };
  const Spread spread = values_.family.spread();
  view(values_.weight()) = view(values_.prior_weight()).sqrt() /
                           view(spread.variance).max(kVanishedVariance).sqrt();
  view(&residual_[at]) = view(spread.residual) * view(values_.weight());
}

void ClusterBatch::keep_detail(Index at) {
  const Means means = values_.family.means();
  const Spread spread = values_.family.spread();
  for (Index i = 0; i < tile_.rows(); ++i) {
    detail_[at + i] = {
        means.mu[i],
        means.complement[i],
        std::sqrt(std::max(spread.variance[i], kVanishedVariance)),
        means.slope[i],
        means.bend[i],
        spread.log_variance_slope[i],
        values_.prior_weight()[i],
        means.slope[i] * values_.weight()[i]};
  }
}

void ClusterBatch::keep_rows(Index at) {
  const Means means = values_.family.means();
  const bool unit = family_.variance->support() == Support::unit;
  const Index p = columns_.columns();
  const double* z = columns_[0];
  const Index stride = columns_.stride();
  tile_.expand({columns_[0], stride});
  Units units = units_;
  for (Index i = 0; i < tile_.rows(); ++i) {
    const double precision = values_.weight()[i];
    const double scale = means.slope[i] * precision;
    double* row = rows_[at + i];
    for (Index j = 0; j < p; ++j) row[j] = scale * z[j * stride + i];
    row[p] = residual_[at + i];
    const double size = means.mu[i] * (unit ? means.complement[i] : 1);
    units.weight += scale * scale;
    units.absolute_score += std::abs(scale * row[p]);
    units.magnitude += std::abs(scale * size * precision) +
                       scale * scale * std::abs(values_.family.eta()[i]);
  }
  units_ = units;
}

Cluster ClusterBatch::operator[](Index k) const {
  const Index start = data_.start(first_ + k);
  const Index size = data_.ends[first_ + k] - start;
  const Index at = start - data_.start(first_);
  return {size,
          data_.wave != nullptr ? data_.wave + start : nullptr,
          data_.time != nullptr ? data_.time + start : nullptr,
          &residual_[at],
          detail_.empty() ? nullptr : &detail_[at],
          rows_.rows > 0 ? rows_.part(at, size) : rows_};
}

ClusterSweep::ClusterSweep(const ClusteredData& data, const Family& family,
                           const Runtime& runtime)
    : runtime_(family.permitted(runtime)), batch_starts_{0}, block_starts_{0} {
  const Index rows = data.data.design.rows();
  const Index capacity =
      padded(std::min(std::max(kBatchRows, family.batch_rows), rows + 1));
  const Index block_rows = std::max(kFewestBlockRows, rows / kMostBlocks);
  Index block_start = 0;
  for (Index next = 1; next <= data.clusters; ++next) {
    const bool last = next == data.clusters;
    if (!last &&
        data.ends[next] - data.start(batch_starts_.back()) <= capacity) {
      continue;
    }
    batch_starts_.push_back(next);
    if (last || data.start(next) - block_start >= block_rows) {
      block_starts_.push_back(static_cast<Index>(batch_starts_.size()) - 1);
      block_start = data.start(next);
    }
  }
  runtime_.threads =
      threads_for(static_cast<Index>(block_starts_.size()) - 1, runtime_);
  batches_.reserve(runtime_.threads);
  for (int thread = 0; thread < runtime_.threads; ++thread) {
    batches_.emplace_back(data, family, capacity);
  }
}

Vector ClusterSweep::sum(const Reading& reading, Index size,
                         const Visit& visit) {
  Vector total = Vector::Zero(size);
  std::vector<RowBuffer> buffers(batches_.size());
  const auto partial = [&](int thread) {
    return Eigen::Map<Vector>(buffers[thread].shape(1, size).data, size);
  };
  std::atomic<bool> valid{true};
  for (ClusterBatch& batch : batches_) batch.use(reading.basis);
  const auto work = [&](Index block, int thread) {
    double* sums = partial(thread).setZero().data();
    ClusterBatch& batch = batches_[thread];
    for (Index k = block_starts_[block]; valid && k < block_starts_[block + 1];
         ++k) {
      if (!batch.read(reading, batch_starts_[k], batch_starts_[k + 1]) ||
          !visit(batch, thread, sums)) {
        valid = false;
      }
      if (thread == 0 && k % 16 == 15) runtime_.poll();
    }
  };
  const auto merge = [&](Index, int thread) { total += partial(thread); };
  for_each_block(static_cast<Index>(block_starts_.size()) - 1, runtime_,
                 std::cref(work), std::cref(merge));
  if (!valid) total.setConstant(kNaN);
  return total;
}

}  // namespace quasifit
