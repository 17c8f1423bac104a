#include "gee/passes.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "gee/odds_ratio.h"

namespace quasifit {
namespace {

constexpr Index kUnits = 3;

using Workings = std::vector<std::unique_ptr<Working>>;

Workings one_per_thread(const ClusterSweep& sweep, const Evaluation& at) {
  Workings workings(sweep.threads());
  for (auto& working : workings) working = make_working(at.association);
  return workings;
}

Reading with_rows(const Evaluation& at, bool detail) {
  return {at.basis, at.coordinates, true, detail || at.association.odds_ratio};
}

bool whiten(const ClusterBatch& batch, Working& working) {
  for (Index k = 0; k < batch.clusters(); ++k) {
    const Cluster cluster = batch[k];
    if (!working.factor(cluster)) return false;
    working.whiten(cluster.rows);
  }
  return true;
}

RowBlock block_at(double* sums, Index rows, Index columns) {
  return {sums, rows, columns, padded(columns)};
}

auto transpose_of(const Vector& sums, Index rows, Index columns) {
  return Eigen::Map<const Matrix>(sums.data(), padded(columns), rows)
      .topRows(columns);
}

// With X a cluster's standardised rows and C the inverse information, `solved`
// is B = R^-1 X and `projected` is B C.
struct Influence {
  const Cluster& cluster;
  RowBlock solved;
  RowBlock projected;

  double dot(Index j, const double* row) const {
    using View = Eigen::Map<const Vector>;
    return View(projected[j], projected.columns)
        .dot(View(row, projected.columns));
  }
  double leverage(Index j) const { return dot(j, cluster.rows[j]); }
};

// Calls add(influence, scratch, sums) on every cluster.
template <class Add>
Vector sum_influences(ClusterSweep& sweep, const Evaluation& at,
                      const Matrix& inverse, Index size, Add add) {
  struct alignas(128) Buffers {
    RowBuffer solved, projected, scratch;
  };
  const Index p = inverse.cols();
  RowBuffer storage;
  const RowBlock metric = storage.copy({inverse.data(), p, 1}, p, p);
  const Workings workings = one_per_thread(sweep, at);
  std::vector<Buffers> buffers(sweep.threads());
  const auto visit = [&](const ClusterBatch& batch, int thread, double* sums) {
    Working& working = *workings[thread];
    Buffers& own = buffers[thread];
    for (Index k = 0; k < batch.clusters(); ++k) {
      const Cluster cluster = batch[k];
      if (!working.factor(cluster)) return false;
      const RowBlock solved = own.solved.shape(cluster.size, p + 1).left(p);
      std::copy_n(cluster.rows.data, cluster.size * solved.stride, solved.data);
      working.whiten(solved);
      working.whiten_transposed(solved);
      const RowBlock projected = own.projected.shape(cluster.size, p);
      set_product(plain(solved), metric, projected);
      add(Influence{cluster, solved, projected}, own.scratch, sums);
    }
    return true;
  };
  return sweep.sum(with_rows(at, true), size, std::cref(visit));
}

// As if the row were a cluster of its own.
double own_leverage(const Cluster& cluster, Index j, const Matrix& inverse) {
  const Eigen::Map<const Vector> row(cluster.rows[j], inverse.cols());
  return std::max(row.dot(inverse.lazyProduct(row)), 0.0);
}

// Odds ratios make the correlations depend on the means.
void add_correlation_slopes(const Influence& influence,
                            const Association& association, double* slopes) {
  const Cluster& cluster = influence.cluster;
  for (Index j = 1; j < cluster.size; ++j) {
    const RowDetail& a = cluster.detail[j];
    for (Index k = 0; k < j; ++k) {
      const RowDetail& b = cluster.detail[k];
      const BinaryPair pair(a, b, association.between(cluster, j, k));
      const double weight = 2 * influence.dot(j, influence.solved[k]);
      slopes[j] -= weight * pair.slope(a, b);
      slopes[k] -= weight * pair.slope(b, a);
    }
  }
}

}  // namespace

Vector sum_equations(ClusterSweep& sweep, const Evaluation& at) {
  const Index p = at.basis.columns();
  const Index size = p * padded(p + 1);
  const Workings workings = one_per_thread(sweep, at);
  const auto visit = [&](const ClusterBatch& batch, int thread, double* sums) {
    if (!whiten(batch, *workings[thread])) return false;
    add_product(transposed(batch.rows()), batch.rows(),
                block_at(sums, p, p + 1));
    sums[size] += batch.units().weight;
    sums[size + 1] += batch.units().absolute_score;
    sums[size + 2] += batch.units().magnitude;
    return true;
  };
  return sweep.sum(with_rows(at, false), size + kUnits, std::cref(visit));
}

Summary to_summary(const Vector& sums, Index columns) {
  const auto products = transpose_of(sums, columns, columns + 1);
  const auto units = sums.tail(kUnits);
  return {products.allFinite() && units.allFinite(),
          0,
          products.row(columns).transpose(),
          products.topRows(columns),
          units[0],
          units[1],
          units[2]};
}

Vector sum_penalty_gradient(ClusterSweep& sweep, const Evaluation& at,
                            const Matrix& inverse) {
  const Index p = inverse.cols();
  const auto add = [&](const Influence& influence, RowBuffer& scratch,
                       double* sums) {
    const Cluster& cluster = influence.cluster;
    const RowBlock slopes = scratch.shape(1, cluster.size);
    for (Index j = 0; j < cluster.size; ++j) {
      const RowDetail& row = cluster.detail[j];
      slopes[0][j] =
          influence.leverage(j) * (2 * row.bend - row.log_variance_slope);
    }
    if (at.association.odds_ratio) {
      add_correlation_slopes(influence, at.association, slopes.data);
    }
    // The slopes belong with the rows of Z, which are here scaled.
    for (Index j = 0; j < cluster.size; ++j) {
      const double scale = cluster.detail[j].scale;
      slopes[0][j] = std::abs(scale) > 1e-100 ? slopes[0][j] / scale : 0;
    }
    add_product(plain(slopes), cluster.rows.left(p), block_at(sums, 1, p));
  };
  return sum_influences(sweep, at, inverse, padded(p), add).head(p);
}

Matrix sum_pseudo_events(ClusterSweep& sweep, const Evaluation& at,
                         const Matrix& inverse) {
  const Index p = inverse.cols();
  const auto add = [&](const Influence& influence, RowBuffer& scratch,
                       double* sums) {
    const RowBlock events = scratch.shape(influence.cluster.size, p);
    for (Index j = 0; j < events.rows; ++j) {
      const RowDetail& row = influence.cluster.detail[j];
      const double square =
          (row.mu * row.mu + row.complement * row.complement) / 2;
      double count = std::max(influence.leverage(j), 0.0);
      // Unlike odds ratios, correlations lend leverage to a row whose variance
      // has vanished, and an event there would have no bound.
      if (!at.association.odds_ratio &&
          at.association.form != Form::independence) {
        count =
            std::min(count, 2 * own_leverage(influence.cluster, j, inverse));
      }
      const double size =
          std::sqrt(count * square / row.prior_weight) / row.deviation;
      for (Index s = 0; s < p; ++s) {
        events[j][s] = size * influence.solved[j][s];
      }
    }
    add_product(transposed(events), events, block_at(sums, p, p));
  };
  const Vector sums = sum_influences(sweep, at, inverse, p * padded(p), add);
  return transpose_of(sums, p, p);
}

Vector sum_sandwich(ClusterSweep& sweep, const Evaluation& at,
                    const SandwichPlan& plan) {
  const Workings workings = one_per_thread(sweep, at);
  std::vector<std::unique_ptr<Sandwich>> sandwiches(sweep.threads());
  for (auto& sandwich : sandwiches) sandwich = std::make_unique<Sandwich>(plan);
  const auto visit = [&](const ClusterBatch& batch, int thread, double* flat) {
    if (!whiten(batch, *workings[thread])) return false;
    const SandwichSums sums(plan, flat);
    for (Index k = 0; k < batch.clusters(); ++k) {
      sandwiches[thread]->add_cluster(batch[k].rows, sums);
    }
    return true;
  };
  return sweep.sum(with_rows(at, false), SandwichSums(plan, nullptr).size,
                   std::cref(visit));
}

}  // namespace quasifit
