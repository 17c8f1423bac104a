#include "collinearity/candidates.h"

#include <algorithm>
#include <utility>

#include "collinearity/vectors.h"

namespace quasifit::collinearity {
namespace {

SparseColumn nonzeros(const CompressedColumns& matrix, Index k) {
  const Index first = matrix.start[k];
  return {matrix.row + first, matrix.value + first,
          matrix.start[k + 1] - first};
}

}  // namespace

void Candidates::add_term(std::vector<Variable> variables) {
  Index width = 1;
  for (const Variable& x : variables) {
    width *= x.width;
    has_sparse_ = has_sparse_ || x.sparse.start != nullptr;
  }
  first_.push_back(count() + width);
  terms_.push_back(std::move(variables));
}

Index Candidates::term_of(Index j) const {
  return std::upper_bound(first_.begin(), first_.end(), j) - first_.begin() - 1;
}

const double* Candidates::stored_column(const Variable& x, Index k,
                                        double* buffer) const {
  const Index rows = stored_rows_;
  if (x.real != nullptr) return x.real + k * rows;
  if (x.integer != nullptr) {
    widen(x.integer + k * rows, rows, buffer);
  } else if (x.raw != nullptr) {
    widen(x.raw + k * rows, rows, buffer);
  } else if (x.codes != nullptr) {
    const DenseColumn indicator{0, nullptr, x.codes, static_cast<int>(k + 1)};
    for (Index i = 0; i < rows; ++i) buffer[i] = indicator[i];
  } else {
    const SparseColumn column = nonzeros(x.sparse, k);
    std::fill_n(buffer, rows, 0.0);
    for (Index i = 0; i < column.count; ++i) {
      buffer[column.row[i]] = column.value[i];
    }
  }
  return buffer;
}

const double* Candidates::used_column(const Variable& x, Index k,
                                      double* buffer) const {
  if (rows_.rows == nullptr) return stored_column(x, k, buffer);
  const double* stored = stored_column(x, k, buffer + rows_.count);
  for (Index i = 0; i < rows_.count; ++i) buffer[i] = stored[rows_[i]];
  return buffer;
}

const double* Candidates::column(Index j, double* buffer, double* spare) const {
  const Index term = term_of(j);
  Index rest = j - first_[term];
  const double* product = nullptr;
  for (const Variable& x : terms_[term]) {
    if (product == nullptr) {
      product = used_column(x, rest % x.width, buffer);
    } else {
      times(product, used_column(x, rest % x.width, spare), rows_.count,
            buffer);
      product = buffer;
    }
    rest /= x.width;
  }
  return product;
}

std::optional<SparseColumn> Candidates::sparse_column(Index j) const {
  if (!has_sparse_) return std::nullopt;
  const Index term = term_of(j);
  const Variable& x = terms_[term].front();
  if (terms_[term].size() > 1 || x.sparse.start == nullptr) return std::nullopt;
  return nonzeros(x.sparse, j - first_[term]);
}

}  // namespace quasifit::collinearity
