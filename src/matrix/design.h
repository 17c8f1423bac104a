// A design matrix as views of the caller's data.
#ifndef QUASIFIT_MATRIX_DESIGN_H
#define QUASIFIT_MATRIX_DESIGN_H

#include <climits>
#include <memory>
#include <vector>

#include "kernel/elementary.h"
#include "kernel/runtime.h"

namespace quasifit {

constexpr int kMissingInteger = INT_MIN;

// The product of what is given: ones if nothing is.
struct DenseColumn {
  Index position = 0;
  const double* real = nullptr;
  const int* integer = nullptr;
  // If positive, `integer` holds factor codes and stands for code == level.
  int level = 0;

  double operator[](Index row) const {
    const double value = real != nullptr ? real[row] : 1;
    if (integer == nullptr) return value;
    if (integer[row] == kMissingInteger) return kNaN;
    return value *
           (level > 0 ? static_cast<int>(integer[row] == level) : integer[row]);
  }
};

// The indicator columns of a factor, perhaps times a numeric variable.
struct Indicators {
  const int* codes = nullptr;  // from 1
  const double* multiplier = nullptr;
  std::vector<int> position_of_level;  // negative for a level with no column
};

struct SparseRows {
  std::vector<Index> start;  // one more than there are rows, or empty
  std::vector<int> position;
  std::vector<double> value;
};

// As a dgCMatrix holds them.
struct CompressedColumns {
  Index rows;
  const int* start;
  const int* row;
  const double* value;
};

// The rows in use, in the order in which they are read.
struct Selection {
  Index count = 0;
  const int* rows = nullptr;  // from 1; null means a run that starts at `first`
  Index first = 0;

  Index operator[](Index i) const {
    return rows != nullptr ? rows[i] - 1 : first + i;
  }
  Selection part(Index from, Index size) const {
    return {size, rows != nullptr ? rows + from : nullptr, first + from};
  }
};

struct Design {
  Index columns = 0;
  Selection selection;
  std::vector<DenseColumn> dense;
  std::vector<Indicators> indicators;
  SparseRows sparse;
  // Keeps alive any data that the caller does not hold.
  std::vector<std::shared_ptr<const double>> owned;
  // Whether column 0 is all ones in the rows in use; see find_intercept().
  bool has_intercept = false;

  Index rows() const { return selection.count; }
  // Stored values per row, outside the dense columns.
  double sparse_entries() const;

  void find_intercept();
  // Chooses the cheaper of the dense and sparse forms.
  void add_indicators(Indicators block);
  // A column with a negative position is left out.
  void add_compressed(const CompressedColumns& matrix,
                      const std::vector<int>& positions);
};

}  // namespace quasifit

#endif
