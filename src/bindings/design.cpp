// Views of a chunk of rows, and the algebra of its basis.
#include <algorithm>
#include <numeric>

#include "bindings/convert.h"
#include "bindings/spool.h"
#include "glm/fitted.h"
#include "matrix/contrasts.h"
#include "matrix/sweep.h"

namespace quasifit {
namespace {

const int* as_integers(SEXP values, Index length) {
  if ((TYPEOF(values) != INTSXP && TYPEOF(values) != LGLSXP) ||
      Rf_xlength(values) != length) {
    throw std::invalid_argument("expected an integer vector of another length");
  }
  return TYPEOF(values) == INTSXP ? INTEGER_RO(values) : LOGICAL_RO(values);
}

SEXP slot(SEXP object, const char* name) {
  return R_do_slot(object, Rf_install(name));
}

// Gives a design the blocks of a chunk in turn.
class BlockReader {
 public:
  explicit BlockReader(SEXP chunk)
      : rows_(Rf_asInteger(field(chunk, "n"))),
        positions_(Rf_asInteger(field(chunk, "p"))) {
    SEXP rows = field(chunk, "rows");
    design_.selection.count = Rf_isNull(rows) ? rows_ : Rf_xlength(rows);
    if (!Rf_isNull(rows))
      design_.selection.rows = as_integers(rows, design_.rows());

    SEXP columns = field(chunk, "columns");
    if (Rf_isNull(columns)) {
      design_.columns = static_cast<Index>(positions_.size());
      std::iota(positions_.begin(), positions_.end(), 0);
      return;
    }
    design_.columns = Rf_xlength(columns);
    std::fill(positions_.begin(), positions_.end(), -1);
    const int* chosen = as_integers(columns, design_.columns);
    for (int j = 0; j < design_.columns; ++j) positions_.at(chosen[j] - 1) = j;
  }

  void read(SEXP block) {
    SEXP values = field(block, "values");
    SEXP codes = field(block, "codes");
    std::vector<int> positions = positions_of(field(block, "columns"));
    if (SEXP contrast = field(block, "contrast"); !Rf_isNull(contrast)) {
      const Index levels = Rf_nrows(contrast);
      const auto count = static_cast<Index>(positions.size());
      contrasted_.push_back({as_integers(codes, rows_),
                             sparse_rows(as_doubles(contrast, levels * count),
                                         levels, positions)});
    } else if (!Rf_isNull(codes)) {
      design_.add_indicators({as_integers(codes, rows_),
                              as_doubles(values, rows_), std::move(positions)});
    } else if (Rf_isS4(values) != 0) {
      design_.add_compressed(
          {rows_, INTEGER_RO(slot(values, "p")), INTEGER_RO(slot(values, "i")),
           REAL_RO(slot(values, "x"))},
          positions);
    } else {
      read_dense(values, positions);
    }
  }

  Design finish() {
    if (!contrasted_.empty())
      design_.sparse = expand_levels(contrasted_, rows_);
    design_.find_intercept();
    return std::move(design_);
  }

 private:
  std::vector<int> positions_of(SEXP columns) const {
    const int* first = as_integers(columns, Rf_xlength(columns));
    std::vector<int> positions(first, first + Rf_xlength(columns));
    for (int& column : positions)
      column = column > 0 ? positions_.at(column - 1) : -1;
    return positions;
  }

  void read_dense(SEXP values, const std::vector<int>& positions) {
    const auto count = static_cast<Index>(positions.size());
    for (Index j = 0; j < count; ++j) {
      DenseColumn column{positions[j]};
      if (const auto spooled = map_spooled(values, rows_)) {
        design_.owned.push_back(spooled);
        column.real = spooled.get();
      } else if (TYPEOF(values) == REALSXP) {
        column.real = as_doubles(values, rows_ * count) + j * rows_;
      } else if (!Rf_isNull(values)) {
        column.integer = as_integers(values, rows_ * count) + j * rows_;
      }
      if (column.position >= 0) design_.dense.push_back(column);
    }
  }

  Index rows_;
  std::vector<int> positions_;  // of each stored column; negative if unused
  std::vector<ContrastedFactor> contrasted_;
  Design design_;
};

SEXP new_matrix(Index rows, Index columns) {
  return Rf_allocMatrix(REALSXP, static_cast<int>(rows),
                        static_cast<int>(columns));
}

}  // namespace

Design as_design(SEXP chunk) {
  BlockReader reader(chunk);
  SEXP blocks = field(chunk, "blocks");
  for (R_xlen_t k = 0; k < Rf_xlength(blocks); ++k) {
    reader.read(VECTOR_ELT(blocks, k));
  }
  return reader.finish();
}

Data as_data(SEXP chunk) {
  const Index rows = Rf_asInteger(field(chunk, "n"));
  return {as_design(chunk), as_doubles(field(chunk, "y"), rows),
          as_doubles(field(chunk, "weights"), rows),
          as_doubles(field(chunk, "offset"), rows),
          as_doubles(field(chunk, "etastart"), rows)};
}

}  // namespace quasifit

using namespace quasifit;

// [[Rcpp::export(rng = false)]]
SEXP core_survey_basis(SEXP chunk) {
  return to_r(Basis::survey(as_design(chunk)));
}

// [[Rcpp::export(rng = false)]]
SEXP core_to_coefficients(SEXP basis, SEXP coordinates) {
  return to_r(as_basis(basis).to_coefficients(as_matrix(coordinates)));
}

// [[Rcpp::export(rng = false)]]
SEXP core_to_coordinates(SEXP basis, SEXP coefficients) {
  return to_r(as_basis(basis).to_coordinates(as_vector(coefficients)));
}

// [[Rcpp::export(rng = false)]]
SEXP core_invert(SEXP information, SEXP excluded, SEXP options) {
  const Rcpp::LogicalVector flags = excluded;
  const Cholesky factor(as_matrix(information), {flags.begin(), flags.end()},
                        as_runtime(options));
  return to_r(factor.inverse());
}

// [[Rcpp::export(rng = false)]]
SEXP core_multiply(SEXP chunk, SEXP basis, SEXP coordinates, SEXP options) {
  const Design design = as_design(chunk);
  const Owned product(new_matrix(design.rows(), Rf_ncols(coordinates)));
  predict_rows(design, as_basis(basis), as_matrix(coordinates), REAL(product),
               as_runtime(options));
  return product;
}

// [[Rcpp::export(rng = false)]]
SEXP core_quadratic_forms(SEXP chunk, SEXP basis, SEXP metric, SEXP options) {
  const Design design = as_design(chunk);
  const Owned forms(Rf_allocVector(REALSXP, design.rows()));
  row_forms(design, as_basis(basis), as_matrix(metric), REAL(forms),
            as_runtime(options));
  return forms;
}

// [[Rcpp::export(rng = false)]]
SEXP core_expand(SEXP chunk, SEXP basis, SEXP options) {
  const Design design = as_design(chunk);
  const Owned matrix(new_matrix(design.rows(), design.columns));
  double* first = REAL(matrix);
  Sweep(design, as_runtime(options))
      .run(as_basis(basis), {}, [&](const Tile& tile, int) {
        tile.expand({first + tile.first(), design.rows()});
      });
  return matrix;
}
