// A cache-sized run of rows of Z, the design in its basis.
#ifndef QUASIFIT_MATRIX_TILE_H
#define QUASIFIT_MATRIX_TILE_H

#include <vector>

#include "kernel/products.h"
#include "kernel/workspace.h"
#include "matrix/basis.h"
#include "matrix/design.h"

namespace quasifit {

// Vectors with a value per row are padded to whole packs. Vectors and matrices
// with a value per column span all of the design's columns; their entries for
// aliased columns must be zero on input and mean nothing on output.
class alignas(128) Tile {
 public:
  Tile(const Design& design, Index capacity);

  // The basis must outlive the reads that follow.
  void use(const Basis& basis);
  // Reads `rows` rows of the design's selection, starting at `first`. The
  // next read is expected to start at `next`, if that is positive.
  void read(Index first, Index rows, Index next = 0);

  Index first() const { return first_; }
  Index rows() const { return rows_; }
  Selection selection() const { return design_.selection.part(first_, rows_); }

  // Copies this tile's rows of a vector that is as long as the data, or
  // `fallback` if there is none. The padding is left as it is.
  void gather(const double* values, double fallback, double* out) const;

  // out = Z coordinates
  void multiply(const double* coordinates, double* out) const;
  // score += Z' values
  void add_transposed(const double* values, double* score) const;
  // gram += Z' diag(weights) Z, in a form that needs complete_gram().
  void add_gram(const double* weights, Matrix& gram) const;
  // out = diag(Z metric Z')
  void quadratic_forms(const Matrix& metric, double* out) const;
  // Writes Z itself, with zeros in the aliased columns.
  void expand(Strided<double> out) const;

 private:
  struct Entry {
    int row;
    int position;
    double value;
  };
  struct ColumnSet {
    std::vector<const double*> data;
    std::vector<Index> position;

    void clear();
    void add(const double* column, Index place);
  };

  void plan_read(const DenseColumn& column, double* to);
  void gather(DenseColumn column, double* out) const;
  void read_sparse();
  Columns view(const ColumnSet& set) const;
  void derive_columns();
  // Calls visit(entry)(position, value) for each sparse entry and each value
  // in its row that is dense, earlier or the entry itself.
  template <class Visit>
  void for_each_pair(Visit visit) const;

  const Design& design_;
  const Basis* basis_ = nullptr;
  Basis uncentred_;
  Index capacity_;
  Index first_ = 0;
  Index rows_ = 0;
  Workspace storage_;
  ColumnSet plain_;    // the design's dense columns, centred and scaled
  ColumnSet columns_;  // the dense columns of Z
  std::vector<Standardised> streamed_;
  std::vector<Standardised> gathered_;
  std::vector<const DenseColumn*> gathered_columns_;
  std::vector<const double*> lines_;  // of the first tile's streamed values
  mutable ReadAhead ahead_;
  Matrix mix_;                  // of the derived columns that are not aliased
  Flags replaced_;              // derived or aliased
  std::vector<Entry> entries_;  // the sparse part of Z, row by row
};

// Tile::add_gram() puts each pair in either triangle; this adds the two.
void complete_gram(Matrix& gram);

}  // namespace quasifit

#endif
