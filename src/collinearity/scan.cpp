#include "collinearity/scan.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>

#include "collinearity/moments.h"
#include "collinearity/saddlepoint.h"
#include "collinearity/vectors.h"
#include "kernel/parallel.h"

namespace quasifit::collinearity {
namespace {

// Nearer to the mean than this, the normal law is close enough.
constexpr double kSaddlepointFrom = 2;

std::uint64_t scramble(std::uint64_t x) {
  for (int round = 0; round < 3; ++round) {
    x = (x + 1) * 0x9e3779b97f4a7c15;
    x ^= x >> 29;
  }
  return x;
}

// The largest step that divides all differences between the values; zero if
// they take more than a thousand steps.
double lattice_span(const double* values, Index rows) {
  const auto [lowest, highest] = std::minmax_element(values, values + rows);
  double span = *highest - *lowest;
  const double finest = span / 1000;
  const double rounding = span * 1e-9;
  for (Index i = 0; i < rows && span > finest; ++i) {
    for (double rest = values[i] - *lowest; rest > rounding;) {
      const double next = std::abs(span - rest * std::rint(span / rest));
      span = rest;
      rest = next;
    }
  }
  return span > finest ? span : 0;
}

// The moments' order. With a = d v and G the guard, they are a'a, a'G a, a'r,
// the signature, Q'a and, if there is a guard, Q'G a.
enum Moment { kSquare, kGuardedSquare, kScore, kSignature, kAlong };

// What all threads read.
struct Plan {
  const Problem& problem;
  const double* residuals;
  const Calibration& calibration;
  Index rows = problem.null.rows();
  Index rank = problem.null.rank();
  Workspace pattern{rows, 2};
  Workspace probes{rows, kAlong + rank*(calibration.law != nullptr ? 2 : 1)};
  std::vector<double> guarded_gram = {};  // Q'G Q
  std::optional<SparseMoments> sparse = {};

  void prepare() {
    for (Index i = 0; i < padded(rows); ++i) {
      const auto bits = static_cast<double>(scramble(i) >> 11);
      pattern[0][i] = i < rows ? bits * 0x1p-52 - 1 : 0;
    }
    problem.null.project(pattern[0], pattern[1]);
    const double* d = problem.null.root_weights();
    times(d, d, rows, probes[kSquare]);
    std::fill_n(probes[kGuardedSquare], rows, 0.0);
    times(d, residuals, rows, probes[kScore]);
    times(d, pattern[0], rows, probes[kSignature]);
    for (Index k = 0; k < rank; ++k) {
      times(d, problem.null.basis(k), rows, probes[kAlong + k]);
    }
    if (calibration.law != nullptr) add_guard();
    for (Index k = 0; k < probes.columns(); ++k) {
      std::fill(probes[k] + rows, probes[k] + padded(rows), 0.0);
    }
    if (problem.candidates.has_sparse()) {
      sparse.emplace(probes, problem.candidates);
    }
  }

  void add_guard() {
    times(probes[kSquare], calibration.guard, rows, probes[kGuardedSquare]);
    for (Index k = 0; k < rank; ++k) {
      double* probe = probes[kAlong + rank + k];
      times(problem.null.basis(k), calibration.guard, rows, probe);
      for (Index j = 0; j <= k; ++j) {
        guarded_gram.push_back(dot(probe, problem.null.basis(j), rows));
      }
      times(probe, problem.null.root_weights(), rows, probe);
    }
  }

  // (a - Q Q'a)' G (a - Q Q'a)
  double guarded_norm(const double* moments) const {
    const double* along = moments + kAlong;
    const double* gram = guarded_gram.data();
    double total = moments[kGuardedSquare];
    for (Index k = 0; k < rank; ++k) {
      double cross = -along[rank + k];
      for (Index j = 0; j < k; ++j) cross += *gram++ * along[j];
      total += along[k] * (2 * cross + *gram++ * along[k]);
    }
    return total;
  }
};

class Scanner {
 public:
  Scanner(const Plan& plan, const Scores& out)
      : plan_(plan),
        calibration_(plan.calibration),
        out_(out),
        projector_(plan.problem),
        dense_(plan.probes, plan.rows),
        columns_(plan.problem.candidates.buffer_rows(), kGroup + 1),
        moments_(plan.probes.columns(), kGroup) {
    if (calibration_.law != nullptr) {
      saddlepoint_.emplace(*calibration_.law, plan.rows);
    }
  }

  void run(Index first, Index last) {
    Index waiting[kGroup];
    Index count = 0;
    for (Index j = first; j < last; ++j) {
      const auto column = plan_.problem.candidates.sparse_column(j);
      if (!column || !plan_.sparse) {
        waiting[count++] = j;
      } else if (column->count == 0) {
        leave_out(j, Status::kUntestable);
      } else {
        plan_.sparse->find(*column, moments_[0]);
        from_moments(j, moments_[0]);
      }
      if (count == kGroup || (count > 0 && j + 1 == last)) {
        run_dense(waiting, count);
        count = 0;
      }
    }
  }

 private:
  void run_dense(const Index* candidates, Index count) {
    const double* group[kGroup] = {};
    for (Index a = 0; a < kGroup; ++a) {
      group[a] = a >= count ? group[0]
                            : plan_.problem.candidates.column(
                                  candidates[a], columns_[a], columns_[kGroup]);
    }
    dense_.find(group, moments_);
    for (Index a = 0; a < count; ++a) from_moments(candidates[a], moments_[a]);
  }

  void from_moments(Index j, const double* moments) {
    double square = moments[kSquare];
    for (Index k = 0; k < plan_.rank; ++k) {
      square -= moments[kAlong + k] * moments[kAlong + k];
    }
    if (!is_accurate(moments[kSquare], square)) return from_direction(j);
    const double scale = 1 / std::sqrt(square);
    keep(j, moments[kScore] * scale, moments[kSignature] * scale);
    if (saddlepoint_) {
      out_.log_p[j] = log_p(j, plan_.guarded_norm(moments) / square, false);
    }
  }

  void from_direction(Index j) {
    const Status status = projector_.find(j);
    if (status != Status::kTested) return leave_out(j, status);
    const double* u = projector_.direction();
    keep(j, dot(u, plan_.residuals, plan_.rows),
         dot(u, plan_.pattern[0], plan_.rows));
    if (saddlepoint_) {
      double* guarded = columns_[kGroup];
      times(u, calibration_.guard, plan_.rows, guarded);
      out_.log_p[j] = log_p(j, dot(u, guarded, plan_.rows), true);
    }
  }

  double log_p(Index j, double guard, bool has_direction) {
    const double shrinkage =
        std::sqrt(calibration_.dispersion > 0
                      ? 1 / std::max(calibration_.dispersion, guard)
                      : std::max(0.0, 1 - guard));
    double z = out_.score[j];
    if (std::abs(z) * shrinkage <= kSaddlepointFrom || !saddlepoint_) {
      return log_normal_tails(z * shrinkage);
    }
    if (!has_direction) projector_.find(j);
    if (calibration_.lattice_step > 0) {
      const double step = lattice_span(projector_.values(), plan_.rows) *
                          calibration_.lattice_step / projector_.norm();
      z = std::copysign(std::max(0.0, std::abs(z) - step / 2), z);
    }
    return saddlepoint_->log_tails(projector_.direction(), z * shrinkage);
  }

  void keep(Index j, double score, double signature) const {
    out_.status[j] = static_cast<int>(Status::kTested);
    out_.score[j] = score;
    out_.signature[j] = signature;
  }

  void leave_out(Index j, Status status) const {
    keep(j, kNaN, kNaN);
    out_.status[j] = static_cast<int>(status);
    if (saddlepoint_) out_.log_p[j] = kNaN;
  }

  const Plan& plan_;
  const Calibration& calibration_;
  const Scores& out_;
  Projector projector_;
  DenseMoments dense_;
  Workspace columns_;
  Workspace moments_;
  std::optional<Saddlepoint> saddlepoint_;
};

}  // namespace

void scan(const Problem& problem, const double* residuals,
          const Calibration& calibration, const Scores& out,
          const Runtime& runtime, const Report& report) {
  Plan plan{problem, residuals, calibration};
  plan.prepare();
  const Index count = problem.candidates.count();
  // A small scan is cut finer, so that it too is shared between threads.
  const Index values = plan.sparse ? Index{1} << 21
                                   : std::clamp(count * plan.rows / 8,
                                                Index{1} << 14, Index{1} << 18);
  const Index size = kGroup * ceil_div(values, kGroup * plan.rows);
  const Index blocks = ceil_div(count, size);
  std::vector<std::unique_ptr<Scanner>> scanners(threads_for(blocks, runtime));
  for_each_block(blocks, runtime, [&](Index block, int thread) {
    auto& scanner = scanners[thread];
    if (!scanner) scanner = std::make_unique<Scanner>(plan, out);
    const Index last = std::min(count, (block + 1) * size);
    scanner->run(block * size, last);
    if (thread == 0) report(last);
  });
}

// Originals are hashed by the cell that their signature falls in. A copy's is
// in the same cell, or just across its edge.
void find_originals(const double* cosine, const double* signature, Index count,
                    int* original) {
  constexpr double kTolerance = 1e-10;
  std::size_t slots = 2;
  while (slots < 2 * static_cast<std::size_t>(count)) slots *= 2;
  std::vector<int> table(slots);
  const auto cell = [](double x) {
    return static_cast<std::int64_t>(std::abs(x) * 1e7);
  };
  // The slot of j's original in a cell, or else the first free one.
  const auto search = [&](Index j, std::int64_t where) -> int& {
    for (std::size_t slot = scramble(where);; ++slot) {
      int& entry = table[slot & (slots - 1)];
      if (entry == 0) return entry;
      const auto matches = [&](double sign) {
        return std::abs(signature[j] - sign * signature[entry - 1]) <
                   kTolerance &&
               std::abs(cosine[j] - sign * cosine[entry - 1]) < kTolerance;
      };
      if (matches(1) || matches(-1)) return entry;
    }
  };
  for (Index j = 0; j < count; ++j) {
    original[j] = 0;
    if (std::isnan(cosine[j])) continue;
    const std::int64_t own = cell(signature[j]);
    for (const double shift : {-kTolerance, kTolerance}) {
      const std::int64_t other = cell(signature[j] + shift);
      if (other != own) original[j] = search(j, other);
    }
    if (original[j] > 0) continue;
    int& entry = search(j, own);
    if (entry == 0) entry = static_cast<int>(j + 1);
    original[j] = entry;
  }
}

}  // namespace quasifit::collinearity
