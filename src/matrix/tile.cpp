#include "matrix/tile.h"

#include <algorithm>

namespace quasifit {
namespace {

constexpr Index kFewRows = 256;
constexpr Index kFewColumns = 50;

// A derived column is what is left when larger terms cancel. Over many rows the
// rounding of that averages out; over few it would cost a digit.
void multiply_precisely(const Columns& z, const Matrix& mix,
                        Strided<double> out) {
  for (Index k = 0; k < mix.cols(); ++k) {
    for (Index i = 0; i < z.rows; ++i) {
      long double total = 0;
      for (Index j = 0; j < z.count; ++j) {
        total += static_cast<long double>(z.data[j][i]) * mix(z.position[j], k);
      }
      out[k][i] = static_cast<double>(total);
    }
  }
}

}  // namespace

void Tile::ColumnSet::clear() {
  data.clear();
  position.clear();
}

void Tile::ColumnSet::add(const double* column, Index place) {
  data.push_back(column);
  position.push_back(place);
}

Columns Tile::view(const ColumnSet& set) const {
  return {set.data.data(), set.position.data(),
          static_cast<Index>(set.data.size()), padded(rows_), &ahead_};
}

Tile::Tile(const Design& design, Index capacity)
    : design_(design), capacity_(capacity) {}

// Storage holds the scratch columns, the dense ones, then the derived ones.
void Tile::use(const Basis& basis) {
  if (!basis.can_centre(design_)) {
    uncentred_ = basis.uncentred();
    use(uncentred_);
    return;
  }
  basis_ = &basis;
  replaced_ = basis.aliased;
  std::vector<Index> live;
  for (Index k = 0; k < basis.mix.cols(); ++k) {
    if (basis.aliased[basis.derived[k]] == 0) live.push_back(k);
    replaced_[basis.derived[k]] = 1;
  }
  mix_ = basis.mix(Eigen::all, live);
  const Index needed = kGramScratchColumns + mix_.cols() +
                       static_cast<Index>(design_.dense.size());
  if (storage_.columns() < needed) storage_ = Workspace(capacity_, needed);

  plain_.clear();
  columns_.clear();
  streamed_.clear();
  gathered_.clear();
  gathered_columns_.clear();
  lines_.clear();
  Index slot = kGramScratchColumns;
  for (const DenseColumn& column : design_.dense) {
    if (basis.aliased[column.position] != 0) continue;
    double* data = storage_[slot++];
    plain_.add(data, column.position);
    plan_read(column, data);
    if (replaced_[column.position] == 0) columns_.add(data, column.position);
  }
  for (Index k = 0; k < mix_.cols(); ++k) {
    const Index position = basis.derived[live[k]];
    mix_(position, k) = 1;
    columns_.add(storage_[slot++], position);
  }
}

// Numeric columns are read straight from the data when the rows are a run. The
// others are first gathered into their place in the tile.
void Tile::plan_read(const DenseColumn& column, double* to) {
  const double centre = basis_->centre[column.position];
  const double scale = basis_->scale[column.position];
  if (column.real == nullptr || column.integer != nullptr ||
      design_.selection.rows != nullptr) {
    gathered_columns_.push_back(&column);
    gathered_.push_back({to, to, centre, scale});
    return;
  }
  streamed_.push_back({column.real, to, centre, scale});
  for (Index i = 0; i < capacity_ && design_.rows() > capacity_;
       i += kWidestPack) {
    lines_.push_back(column.real + i);
  }
}

void Tile::read(Index first, Index rows, Index next) {
  first_ = first;
  rows_ = rows;
  const bool read_on = next > 0 && next + capacity_ <= design_.rows();
  ahead_ = {lines_.data(), lines_.data() + (read_on ? lines_.size() : 0), next};
  standardise(streamed_, first, rows, ahead_);
  for (std::size_t k = 0; k < gathered_.size(); ++k) {
    gather(*gathered_columns_[k], gathered_[k].to);
  }
  standardise(gathered_, 0, rows, ahead_);
  if (design_.sparse_entries() > 0) read_sparse();
  if (mix_.cols() > 0) derive_columns();
}

void Tile::gather(DenseColumn column, double* out) const {
  if (column.integer == nullptr) {
    gather(column.real, 1, out);
    return;
  }
  const Selection rows = selection();
  for (Index i = 0; i < rows.count; ++i) out[i] = column[rows[i]];
}

void Tile::read_sparse() {
  const SparseRows& sparse = design_.sparse;
  const double* scale = basis_->scale.data();
  const char* aliased = basis_->aliased.data();
  auto most = static_cast<Index>(design_.indicators.size()) * rows_;
  for (Index i = 0; i < rows_ && !sparse.value.empty(); ++i) {
    const Index row = design_.selection[first_ + i];
    most += sparse.start[row + 1] - sparse.start[row];
  }
  entries_.resize(most);
  Entry* end = entries_.data();
  // Writes and then keeps or not, since a branch here is unpredictable.
  const auto add = [&](int i, int position, double value) {
    const int safe = std::max(position, 0);
    *end = {i, safe, value * scale[safe]};
    end +=
        static_cast<int>(position >= 0) & static_cast<int>(aliased[safe] == 0);
  };
  for (int i = 0; i < rows_; ++i) {
    const Index row = design_.selection[first_ + i];
    for (const Indicators& block : design_.indicators) {
      const auto level = static_cast<std::size_t>(block.codes[row]) - 1;
      if (level >= block.position_of_level.size()) {
        *end++ = {i, 0, kNaN};
        continue;
      }
      add(i, block.position_of_level[level],
          block.multiplier != nullptr ? block.multiplier[row] : 1);
    }
    if (sparse.value.empty()) continue;
    for (Index k = sparse.start[row]; k < sparse.start[row + 1]; ++k) {
      add(i, sparse.position[k], sparse.value[k]);
    }
  }
  entries_.resize(end - entries_.data());
}

void Tile::derive_columns() {
  const Columns plain = view(plain_);
  const Strided<double> derived = {storage_[kGramScratchColumns + plain.count],
                                   storage_.stride()};
  if (design_.rows() <= kFewRows && plain.count <= kFewColumns) {
    multiply_precisely(plain, mix_, derived);
  } else {
    quasifit::multiply(plain, {mix_.data(), mix_.rows()}, mix_.cols(), derived);
  }
  for (Index k = 0; k < mix_.cols(); ++k) {
    for (const Entry& entry : entries_) {
      derived[k][entry.row] += entry.value * mix_(entry.position, k);
    }
  }
  const auto is_replaced = [&](const Entry& entry) {
    return replaced_[entry.position] != 0;
  };
  entries_.erase(std::remove_if(entries_.begin(), entries_.end(), is_replaced),
                 entries_.end());
}

void Tile::gather(const double* values, double fallback, double* out) const {
  const int* rows = design_.selection.rows;
  if (values == nullptr) {
    fill(fallback, rows_, out);
  } else if (rows == nullptr) {
    std::copy_n(values + first_, rows_, out);
  } else {
    for (Index i = 0; i < rows_; ++i) out[i] = values[rows[first_ + i] - 1];
  }
}

void Tile::multiply(const double* coordinates, double* out) const {
  quasifit::multiply(view(columns_), coordinates, out);
  for (const Entry& entry : entries_) {
    out[entry.row] += entry.value * coordinates[entry.position];
  }
}

void Tile::add_transposed(const double* values, double* score) const {
  quasifit::add_transposed(view(columns_), values, score);
  for (const Entry& entry : entries_) {
    score[entry.position] += entry.value * values[entry.row];
  }
}

template <class Visit>
void Tile::for_each_pair(Visit visit) const {
  const Columns dense = view(columns_);
  const Entry* row_start = entries_.data();
  for (const Entry& entry : entries_) {
    if (entry.row != row_start->row) row_start = &entry;
    const auto with = visit(entry);
    for (Index j = 0; j < dense.count; ++j) {
      with(dense.position[j], dense.data[j][entry.row]);
    }
    for (const Entry* earlier = row_start; earlier <= &entry; ++earlier) {
      with(earlier->position, earlier->value);
    }
  }
}

void Tile::add_gram(const double* weights, Matrix& gram) const {
  quasifit::add_gram(view(columns_), weights, {storage_[0], storage_.stride()},
                     {gram.data(), gram.rows()});
  for_each_pair([&](const Entry& entry) {
    double* column = &gram(0, entry.position);
    const double weighted = weights[entry.row] * entry.value;
    return [=](Index position, double value) {
      column[position] += weighted * value;
    };
  });
}

void Tile::quadratic_forms(const Matrix& metric, double* out) const {
  quasifit::quadratic_forms(view(columns_), {metric.data(), metric.rows()},
                            out);
  for_each_pair([&](const Entry& entry) {
    const double* column = metric.col(entry.position).data();
    return [=](Index position, double value) {
      const double times = position == entry.position ? 1 : 2;
      out[entry.row] += times * entry.value * value * column[position];
    };
  });
}

void Tile::expand(Strided<double> out) const {
  const Columns dense = view(columns_);
  if (dense.count < design_.columns) {
    for (Index j = 0; j < design_.columns; ++j) fill(0, rows_, out[j]);
  }
  for (Index j = 0; j < dense.count; ++j) {
    std::copy_n(dense.data[j], rows_, out[dense.position[j]]);
  }
  for (const Entry& entry : entries_) {
    out[entry.position][entry.row] += entry.value;
  }
}

void complete_gram(Matrix& gram) {
  for (Index j = 0; j < gram.cols(); ++j) {
    for (Index i = 0; i < j; ++i) gram(j, i) = gram(i, j) += gram(j, i);
  }
}

}  // namespace quasifit
