#include "gee/moments.h"

#include <algorithm>
#include <cmath>

namespace quasifit {
namespace {

// A function of alpha, with its first two derivatives.
struct Jet {
  double value = 0;
  double first = 0;
  double second = 0;

  Jet operator*(const Jet& other) const {
    return {
        value * other.value, first * other.value + value * other.first,
        second * other.value + 2 * first * other.first + value * other.second};
  }
};

Jet power_of(double alpha, double lag) {
  return {std::pow(alpha, lag), lag * std::pow(alpha, lag - 1),
          lag == 1 ? 0 : lag * (lag - 1) * std::pow(alpha, lag - 2)};
}

void add_exchangeable(const ClusterBatch& batch, double* sums) {
  double products = 0;
  double pairs = 0;
  for (Index k = 0; k < batch.clusters(); ++k) {
    const Cluster cluster = batch[k];
    double earlier = 0;
    for (Index j = 0; j < cluster.size; ++j) {
      products += earlier * cluster.residual[j];
      earlier += cluster.residual[j];
    }
    pairs += static_cast<double>(cluster.size * (cluster.size - 1)) / 2;
  }
  sums[0] += products;
  sums[1] += pairs;
}

// Lags add, so each row's sum over earlier rows follows from the last row's.
void add_autoregressive(const ClusterBatch& batch, double alpha, double* sums) {
  Eigen::Array4d totals = Eigen::Array4d::Zero();
  double gap = 0;
  Jet decay;
  Jet squared_decay;
  for (Index k = 0; k < batch.clusters(); ++k) {
    const Cluster cluster = batch[k];
    Jet residuals;
    Jet ones;
    for (Index j = 1; j < cluster.size; ++j) {
      if (cluster.time[j] - cluster.time[j - 1] != gap) {
        gap = cluster.time[j] - cluster.time[j - 1];
        decay = power_of(alpha, gap);
        squared_decay = decay * decay;
      }
      residuals.value += cluster.residual[j - 1];
      ones.value += 1;
      residuals = residuals * decay;
      ones = ones * squared_decay;
      totals += Eigen::Array4d(cluster.residual[j] * residuals.first,
                               cluster.residual[j] * residuals.second,
                               ones.first, ones.second);
    }
  }
  Eigen::Map<Eigen::Array4d>(sums) += totals;
}

void add_by_wave(const ClusterBatch& batch, Index waves, double* sums) {
  for (Index k = 0; k < batch.clusters(); ++k) {
    const Cluster cluster = batch[k];
    for (Index later = 1; later < cluster.size; ++later) {
      double* column = sums + 2 * waves * (cluster.wave[later] - 1);
      for (Index j = 0; j < later; ++j) {
        double* cell = column + Index{2} * (cluster.wave[j] - 1);
        cell[0] += cluster.residual[j] * cluster.residual[later];
        cell[1] += 1;
      }
    }
  }
}

}  // namespace

Vector sum_moments(ClusterSweep& sweep, const Evaluation& at) {
  const Association& association = at.association;
  const Index waves = association.table.rows();
  const auto visit = [&](const ClusterBatch& batch, int, double* sums) {
    const Eigen::Map<const Vector> residuals = batch.residuals();
    sums[Moment::kSquares] += residuals.squaredNorm();
    sums[Moment::kRows] += static_cast<double>(residuals.size());
    if (association.form == Form::exchangeable) {
      add_exchangeable(batch, sums + Moment::kPairs);
    } else if (association.form == Form::autoregressive) {
      add_autoregressive(batch, association.alpha, sums + Moment::kPairs);
    } else {
      add_by_wave(batch, waves, sums + Moment::kPairs);
    }
    return true;
  };
  return sweep.sum({at.basis, at.coordinates},
                   Moment::kPairs + std::max<Index>(4, 2 * waves * waves),
                   std::cref(visit));
}

Matrix pair_tables(const ClusteredData& data, Index waves) {
  const Selection& rows = data.data.design.selection;
  const double* y = data.data.y;
  const double* weights = data.data.weights;
  Matrix tables = Matrix::Zero(waves * waves, 4);
  for (Index cluster = 0; cluster < data.clusters; ++cluster) {
    const Index start = data.start(cluster);
    for (Index later = start + 1; later < data.ends[cluster]; ++later) {
      for (Index j = start; j < later; ++j) {
        const Index a = rows[j];
        const Index b = rows[later];
        tables(
            waves * (data.wave[later] - 1) + data.wave[j] - 1,
            2 * static_cast<Index>(y[a] > 0) + static_cast<Index>(y[b] > 0)) +=
            weights != nullptr ? std::min(weights[a], weights[b]) : 1;
      }
    }
  }
  return tables;
}

std::set<std::vector<int>> wave_patterns(const ClusteredData& data) {
  std::set<std::vector<int>> patterns;
  std::vector<int> waves;
  for (Index cluster = 0; cluster < data.clusters; ++cluster) {
    waves.assign(data.wave + data.start(cluster),
                 data.wave + data.ends[cluster]);
    patterns.insert(waves);
  }
  return patterns;
}

}  // namespace quasifit
