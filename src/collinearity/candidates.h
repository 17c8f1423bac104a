// The candidates as views of the caller's data, read a column at a time.
#ifndef QUASIFIT_COLLINEARITY_CANDIDATES_H
#define QUASIFIT_COLLINEARITY_CANDIDATES_H

#include <optional>
#include <vector>

#include "matrix/design.h"

namespace quasifit::collinearity {

// A matrix in one of these forms, or a factor with a column for each level.
struct Variable {
  Index width = 1;
  const double* real = nullptr;
  const int* integer = nullptr;
  const unsigned char* raw = nullptr;
  const int* codes = nullptr;  // from 1
  CompressedColumns sparse = {};
};

// The nonzeros of a column, by stored row.
struct SparseColumn {
  const int* row;
  const double* value;
  Index count;
};

class Candidates {
 public:
  Candidates(Index stored_rows, Selection rows)
      : stored_rows_(stored_rows), rows_(rows) {}

  // Adds every product of one column from each variable. The first variable's
  // columns vary fastest.
  void add_term(std::vector<Variable> variables);

  Index count() const { return first_.back(); }
  Index stored_rows() const { return stored_rows_; }
  const Selection& rows() const { return rows_; }
  bool has_sparse() const { return has_sparse_; }

  // The rows in use, where they lie or else in `buffer`. That and `spare` have
  // room for buffer_rows().
  const double* column(Index j, double* buffer, double* spare) const;
  Index buffer_rows() const { return stored_rows_ + rows_.count; }

  std::optional<SparseColumn> sparse_column(Index j) const;

 private:
  Index term_of(Index j) const;
  const double* stored_column(const Variable& x, Index k, double* buffer) const;
  const double* used_column(const Variable& x, Index k, double* buffer) const;

  Index stored_rows_;
  Selection rows_;
  bool has_sparse_ = false;
  std::vector<std::vector<Variable>> terms_;
  std::vector<Index> first_ = {0};
};

}  // namespace quasifit::collinearity

#endif
