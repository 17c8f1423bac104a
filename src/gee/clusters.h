// Reading rows cluster by cluster, standardised by their variances.
#ifndef QUASIFIT_GEE_CLUSTERS_H
#define QUASIFIT_GEE_CLUSTERS_H

#include <functional>
#include <vector>

#include "covariance/row_block.h"
#include "glm/data.h"

namespace quasifit {

// The design's selection lists the rows by cluster, and then by wave. `wave`
// and `time` follow that order, and are null if no structure reads them.
struct ClusteredData {
  Data data;
  Index clusters = 0;
  const int* ends = nullptr;  // rows up to the end of each cluster
  const int* wave = nullptr;  // from 1
  const double* time = nullptr;

  Index start(Index cluster) const {
    return cluster > 0 ? ends[cluster - 1] : 0;
  }
};

// What only odds ratios and the penalty need of a row.
struct RowDetail {
  double mu;
  double complement;
  double deviation;  // sqrt(V)
  double slope;      // mu'
  double bend;       // mu'' / mu'
  double log_variance_slope;
  double prior_weight;
  double scale;  // mu' sqrt(w / V)
};

struct Cluster {
  Index size;
  const int* wave;
  const double* time;
  const double* residual;   // Pearson's
  const RowDetail* detail;  // if it was asked for
  RowBlock rows;  // if asked for: Z times `scale`, and then the residuals
};

struct Reading {
  const Basis& basis;
  const Vector& coordinates;
  bool rows = false;
  bool detail = false;
};

// A cache-sized run of whole clusters, or a single larger one.
class alignas(128) ClusterBatch {
 public:
  ClusterBatch(const ClusteredData& data, const Family& family, Index capacity);

  void use(const Basis& basis) { tile_.use(basis); }
  // False if a row has no valid mean or residual.
  bool read(const Reading& reading, Index first_cluster, Index last_cluster);

  Index clusters() const { return last_ - first_; }
  Cluster operator[](Index k) const;
  const RowBlock& rows() const { return rows_; }
  Eigen::Map<const Vector> residuals() const {
    return {residual_.data(), static_cast<Index>(residual_.size())};
  }

  // As in Summary. They come with the rows.
  struct Units {
    double weight, absolute_score, magnitude;
  };
  const Units& units() const { return units_; }

 private:
  void standardise(Index at);
  void keep_detail(Index at);
  void keep_rows(Index at);

  const ClusteredData& data_;
  const Family& family_;
  Index capacity_;
  Tile tile_;
  TileValues values_;
  Workspace columns_;
  RowBuffer buffer_;
  RowBlock rows_{};
  std::vector<double> residual_;
  std::vector<RowDetail> detail_;
  Units units_{};
  Index first_ = 0;
  Index last_ = 0;
};

// Sums over all batches, in an order that does not depend on the threads.
class ClusterSweep {
 public:
  ClusterSweep(const ClusteredData& data, const Family& family,
               const Runtime& runtime);

  int threads() const { return runtime_.threads; }

  // Adds to `sums`, or returns false to make the whole pass invalid.
  using Visit =
      std::function<bool(const ClusterBatch& batch, int thread, double* sums)>;
  // All NaN if the pass is invalid.
  Vector sum(const Reading& reading, Index size, const Visit& visit);

 private:
  Runtime runtime_;
  std::vector<Index> batch_starts_;    // in clusters, with one past the end
  std::vector<Index> block_starts_;    // in batches, likewise
  std::vector<ClusterBatch> batches_;  // per thread
};

}  // namespace quasifit

#endif
