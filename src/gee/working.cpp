#include "gee/working.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "gee/odds_ratio.h"
#include "kernel/dispatch.h"

namespace quasifit {
namespace {

constexpr double kLeastPivot = 1e-10;

// x = scale x + shift (the sum of the rows)
struct MixWithTotal {
  template <int W>
  QUASIFIT_INLINE static void run(RowBlock x, double scale, double shift) {
    using P = Pack<W>;
    for (Index s = 0; s < x.columns; s += W) {
      P total = 0.0;
      for (Index i = 0; i < x.rows; ++i) total += P::load(x[i] + s);
      total = total * shift;
      for (Index i = 0; i < x.rows; ++i) {
        mul_add(P::load(x[i] + s), P(scale), total).store(x[i] + s);
      }
    }
  }
};

// L is the symmetric root, which acts on the mean and the deviations apart.
class Exchangeable : public Working {
 public:
  explicit Exchangeable(double alpha)
      : alpha_(alpha), scale_(1 / std::sqrt(1 - alpha)) {}

  bool factor(const Cluster& cluster) override {
    const auto size = static_cast<double>(cluster.size);
    if (size != size_) {
      size_ = size;
      shift_ = (1 / std::sqrt(1 + (size - 1) * alpha_) - scale_) / size;
    }
    return std::isfinite(shift_);
  }
  void whiten(const RowBlock& x) const override {
    dispatch<MixWithTotal>(x, scale_, shift_);
  }
  void whiten_transposed(const RowBlock& x) const override { whiten(x); }

 private:
  double alpha_;
  double scale_;
  double size_ = 0;
  double shift_ = 0;
};

// A row of a bidiagonal L^-1.
struct Innovation {
  double own;
  double previous;
};

template <bool Transposed>
struct Innovate {
  template <int W>
  QUASIFIT_INLINE static void run(RowBlock x, const Innovation* steps) {
    using P = Pack<W>;
    for (Index s = 0; s < x.columns; s += W) {
      P carried = 0.0;
      for (Index k = 0; k < x.rows; ++k) {
        const Index i = Transposed ? x.rows - 1 - k : k;
        const P value = P::load(x[i] + s);
        if (!Transposed) carried = carried * steps[i].previous;
        mul_add(value, P(steps[i].own), carried).store(x[i] + s);
        carried = Transposed ? value * steps[i].previous : value;
      }
    }
  }
};

class Autoregressive : public Working {
 public:
  explicit Autoregressive(double alpha) : alpha_(alpha) {}

  bool factor(const Cluster& cluster) override {
    steps_.resize(cluster.size);
    steps_[0] = {1, 0};
    for (Index i = 1; i < cluster.size; ++i) {
      const double gap = cluster.time[i] - cluster.time[i - 1];
      if (gap != gap_) {
        gap_ = gap;
        const double rho = std::pow(alpha_, gap);
        const double own = 1 / std::sqrt(std::max(1 - rho * rho, kLeastPivot));
        step_ = {own, -rho * own};
      }
      steps_[i] = step_;
    }
    return true;
  }
  void whiten(const RowBlock& x) const override {
    dispatch<Innovate<false>>(x, steps_.data());
  }
  void whiten_transposed(const RowBlock& x) const override {
    dispatch<Innovate<true>>(x, steps_.data());
  }

 private:
  double alpha_;
  double gap_ = 0;
  Innovation step_{};
  std::vector<Innovation> steps_;
};

// Row j of a packed triangle. Its diagonal entry is stored inverted.
constexpr Index triangle(Index j) { return j * (j + 1) / 2; }

template <bool Transposed>
struct Substitute {
  template <int W>
  QUASIFIT_INLINE static void run(RowBlock x, const double* lower) {
    using P = Pack<W>;
    for (Index step = 0; step < x.rows; ++step) {
      const Index j = Transposed ? x.rows - 1 - step : step;
      for (Index s = 0; s < x.columns; s += W) {
        P value = P::load(x[j] + s);
        for (Index done = 0; done < step; ++done) {
          const Index k = Transposed ? x.rows - 1 - done : done;
          const double entry =
              Transposed ? lower[triangle(k) + j] : lower[triangle(j) + k];
          value = mul_add(P::load(x[k] + s), P(-entry), value);
        }
        (value * lower[triangle(j) + j]).store(x[j] + s);
      }
    }
  }
};

// Cholesky's factor, row by row. Correlations depend only on the waves, so a
// cluster keeps the rows for the waves that it shares with the last one.
class Dense : public Working {
 public:
  explicit Dense(const Association& association) : association_(association) {}

  bool factor(const Cluster& cluster) override {
    Index shared = 0;
    if (!association_.odds_ratio) {
      const int* end = cluster.wave + cluster.size;
      shared =
          std::mismatch(cluster.wave, end, waves_.begin(), waves_.end()).first -
          cluster.wave;
      if (shared == cluster.size) return true;
      waves_.assign(cluster.wave, end);
    }
    lower_.resize(triangle(cluster.size));
    for (Index j = shared; j < cluster.size; ++j) {
      fill_row(cluster, j);
      if (!eliminate_row(j)) {
        waves_.clear();
        return false;
      }
    }
    return true;
  }
  void whiten(const RowBlock& x) const override {
    dispatch<Substitute<false>>(x, lower_.data());
  }
  void whiten_transposed(const RowBlock& x) const override {
    dispatch<Substitute<true>>(x, lower_.data());
  }

 private:
  void fill_row(const Cluster& cluster, Index j) {
    double* row = &lower_[triangle(j)];
    for (Index k = 0; k < j; ++k) {
      row[k] = association_.between(cluster, j, k);
      if (!association_.odds_ratio) continue;
      row[k] = BinaryPair(cluster.detail[j], cluster.detail[k], row[k])
                   .correlation();
    }
  }

  bool eliminate_row(Index j) {
    using View = Eigen::Map<const Vector>;
    double* row = &lower_[triangle(j)];
    double pivot = 1 - association_.least_eigenvalue;
    for (Index k = 0; k < j; ++k) {
      const double* earlier = &lower_[triangle(k)];
      row[k] = (row[k] - View(row, k).dot(View(earlier, k))) * earlier[k];
      pivot -= row[k] * row[k];
    }
    row[j] = 1 / std::sqrt(pivot);
    return pivot > kLeastPivot;
  }

  const Association& association_;
  std::vector<int> waves_;
  std::vector<double> lower_;
};

}  // namespace

std::unique_ptr<Working> make_working(const Association& association) {
  if (association.form == Form::independence) {
    return std::make_unique<Working>();
  }
  if (association.odds_ratio || association.form == Form::by_wave) {
    return std::make_unique<Dense>(association);
  }
  if (association.form == Form::exchangeable) {
    return std::make_unique<Exchangeable>(association.alpha);
  }
  return std::make_unique<Autoregressive>(association.alpha);
}

}  // namespace quasifit
