#include "collinearity/projection.h"

#include <algorithm>
#include <cmath>

#include "collinearity/vectors.h"
#include "kernel/products.h"

namespace quasifit::collinearity {
namespace {

// A column is in the span if no more than this share of it lies outside.
constexpr double kSpanTolerance = 1e-9;

}  // namespace

NullSpace::NullSpace(const double* root_weights, Index rows, Index capacity)
    : root_weights_(root_weights), rows_(rows), storage_(rows, capacity) {}

void NullSpace::append(const double* column) {
  double* to = storage_[rank()];
  rescale(column, rows_, 0, 1, to);
  positions_.push_back(rank());
  basis_.push_back(to);
}

void NullSpace::extend(const double* column, double* spare) {
  double* next = storage_[rank()];
  rescale(column, rows_, 0, 1, next);
  times(next, root_weights_, rows_, next);
  const double before = dot(next, next, rows_);
  double after = project(next, spare);
  if (after < before / 2) after = project(next, spare);
  if (!(after > 1e-28 * before)) return;
  rescale(next, rows_, 0, 1 / std::sqrt(after), next);
  append(next);
}

double NullSpace::project(double* values, double* spare) const {
  if (rank() > 0) {
    ReadAhead nothing;
    const Columns q = {basis_.data(), positions_.data(), rank(), padded(rows_),
                       &nothing};
    std::vector<double> along(rank());
    add_transposed(q, values, along.data());
    multiply(q, along.data(), spare);
    minus(values, spare, rows_, values);
  }
  return dot(values, values, rows_);
}

bool NullSpace::spans_constant() const {
  const Workspace work(rows_, 2);
  rescale(root_weights_, rows_, 0, 1, work[0]);
  return project(work[0], work[1]) <
         1e-24 * dot(root_weights_, root_weights_, rows_);
}

Projector::Projector(const Problem& problem)
    : problem_(problem),
      rows_(problem.null.rows()),
      work_(problem.candidates.buffer_rows(), kColumns) {
  std::fill(work_[kDirection] + rows_, work_[kDirection] + padded(rows_), 0.0);
}

Status Projector::find(Index candidate) {
  values_ =
      problem_.candidates.column(candidate, work_[kValues], work_[kSpare]);
  double* u = work_[kDirection];
  const double before = weigh();
  const double after = problem_.null.project(u, work_[kSpare]);
  norm_ = std::sqrt(after);
  if (!is_accurate(before, after)) {
    Status status = clean();
    if (status == Status::kTested) status = project_carefully();
    if (status != Status::kTested) return status;
  }
  rescale(u, rows_, 0, 1 / norm_, u);
  return Status::kTested;
}

double Projector::weigh() {
  double* u = work_[kDirection];
  times(values_, problem_.null.root_weights(), rows_, u);
  return dot(u, u, rows_);
}

// Copies the values, scaled exactly to about 1, and fills in missing ones.
Status Projector::clean() {
  double largest = 0;
  Index present = 0;
  for (Index i = 0; i < rows_; ++i) {
    largest = std::max(largest, std::abs(values_[i]));
    present += static_cast<Index>(!std::isnan(values_[i]));
  }
  if (present < rows_ && !problem_.impute) return Status::kMissing;
  if (std::isinf(largest)) return Status::kInfinite;
  if (largest < kSmallest) return Status::kUntestable;
  double* v = work_[kValues];
  rescale(values_, rows_, 0, std::ldexp(1, -std::ilogb(largest)), v);
  values_ = v;
  if (present < rows_) {
    const auto is_missing = [](double x) { return std::isnan(x); };
    // Summing differences keeps a constant column exactly constant.
    const double origin = *std::find_if_not(v, v + rows_, is_missing);
    double total = 0;
    for (Index i = 0; i < rows_; ++i) {
      total += is_missing(v[i]) ? 0 : v[i] - origin;
    }
    std::replace_if(v, v + rows_, is_missing,
                    origin + total / static_cast<double>(present));
  }
  return Status::kTested;
}

Status Projector::project_carefully() {
  double* u = work_[kDirection];
  const double raw = weigh();
  double centred = raw;
  if (problem_.may_centre) {
    const double* d = problem_.null.root_weights();
    const double mean = dot(u, d, rows_) / dot(d, d, rows_);
    rescale(values_, rows_, mean, 1, work_[kValues]);
    centred = weigh();
  }
  double after = problem_.null.project(u, work_[kSpare]);
  if (!is_accurate(centred, after)) {
    after = problem_.null.project(u, work_[kSpare]);
  }
  norm_ = std::sqrt(after);
  // The second term is the rounding in the values as they were given.
  const double noise =
      kSpanTolerance * std::sqrt(centred) + 4 * kEpsilon * std::sqrt(raw);
  return norm_ > noise ? Status::kTested : Status::kUntestable;
}

}  // namespace quasifit::collinearity
