#include "matrix/basis.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <utility>

namespace quasifit {
namespace {

double scale_for(double size) {
  if (!std::isnormal(size)) return 1;
  return std::ldexp(1.0, -std::ilogb(size));
}

// The distance from `centre` of the first value that differs from it.
double first_deviation(const DenseColumn& column, const Selection& rows,
                       double centre) {
  if (column.real == nullptr && column.integer == nullptr) return 1 - centre;
  for (Index i = 0; i < rows.count; ++i) {
    const double value = column[rows[i]];
    if (value != centre) return value - centre;
  }
  return 0;
}

// The median, unlike the mean, keeps an outlier from costing the other rows
// their digits, and keeps whole numbers whole.
std::pair<double, double> centre_and_size(const DenseColumn& column,
                                          const Selection& rows, bool centred) {
  std::array<double, 15> sample{};
  const Index count = std::min<Index>(sample.size(), rows.count);
  for (Index k = 0; k < count; ++k) {
    const double value = column[rows[(2 * k + 1) * rows.count / (2 * count)]];
    sample[k] = std::isfinite(value) ? value : 0;
  }
  std::sort(sample.begin(), sample.begin() + count);
  const double centre = centred ? sample[count / 2] : 0;
  const double size = std::max(sample[std::max<Index>(count - 1, 0)] - centre,
                               centre - sample[0]);
  return {centre, size > 0 ? size : first_deviation(column, rows, centre)};
}

}  // namespace

Basis Basis::survey(const Design& design) {
  const Index p = design.columns;
  Basis basis{Vector::Zero(p), Vector::Ones(p), {}, Matrix(p, 0), Flags(p, 0)};
  const Selection& rows = design.selection;
  const bool intercept = design.has_intercept;
  for (const DenseColumn& column : design.dense) {
    if (intercept && column.position == 0) continue;
    const auto [centre, size] = centre_and_size(column, rows, intercept);
    basis.centre[column.position] = centre;
    basis.scale[column.position] = scale_for(size);
  }
  for (const Indicators& block : design.indicators) {
    const double size =
        centre_and_size({0, block.multiplier}, rows, false).second;
    for (const int position : block.position_of_level) {
      if (position >= 0) basis.scale[position] = scale_for(size);
    }
  }
  Vector largest = Vector::Zero(design.sparse.value.empty() ? 0 : p);
  for (std::size_t k = 0; k < design.sparse.value.size(); ++k) {
    double& size = largest[design.sparse.position[k]];
    size = std::max(size, std::abs(design.sparse.value[k]));
  }
  for (Index j = 0; j < largest.size(); ++j) {
    if (largest[j] > 0) basis.scale[j] = scale_for(largest[j]);
  }
  return basis;
}

Index Basis::rank() const {
  return std::count(aliased.begin(), aliased.end(), 0);
}

Matrix Basis::to_coefficients(Matrix coordinates) const {
  if (columns() == 0) return coordinates;
  if (!derived.empty()) {
    coordinates += mix * Matrix(coordinates(derived, Eigen::all));
  }
  for (Index k = 0; k < coordinates.cols(); ++k) {
    auto column = coordinates.col(k);
    column.array() *= scale.array();
    column[0] -= centre.dot(column);
  }
  return coordinates;
}

Vector Basis::to_coordinates(Vector coefficients) const {
  if (columns() == 0) return coefficients;
  coefficients[0] += centre.dot(coefficients);
  coefficients.array() /= scale.array();
  undo_additions(derived, mix, coefficients);
  for (Index j = 0; j < columns(); ++j) {
    if (aliased[j] != 0) coefficients[j] = 0;
  }
  return coefficients;
}

void Basis::add_to_columns(const std::vector<Index>& changed,
                           const Matrix& combinations) {
  std::vector<Index> merged;
  std::set_union(derived.begin(), derived.end(), changed.begin(), changed.end(),
                 std::back_inserter(merged));
  const auto slot = [&](Index column) {
    return std::lower_bound(merged.begin(), merged.end(), column) -
           merged.begin();
  };
  const Matrix added =
      combinations + mix * Matrix(combinations(derived, Eigen::all));
  Matrix updated = Matrix::Zero(columns(), static_cast<Index>(merged.size()));
  for (Index k = 0; k < mix.cols(); ++k)
    updated.col(slot(derived[k])) = mix.col(k);
  for (Index k = 0; k < added.cols(); ++k) {
    updated.col(slot(changed[k])) += added.col(k);
  }
  derived = std::move(merged);
  mix = std::move(updated);
}

bool Basis::can_centre(const Design& design) const {
  Index centred = (centre.array() != 0).count();
  if (centred == 0) return true;
  for (const DenseColumn& column : design.dense) {
    centred -= static_cast<Index>(centre[column.position] != 0);
  }
  return centred == 0 && design.has_intercept;
}

Basis Basis::uncentred() const {
  const Index p = columns();
  Basis same{Vector::Zero(p), scale, {}, Matrix(p, 0), aliased};
  std::vector<Index> centred;
  for (Index j = 0; j < p; ++j) {
    if (centre[j] != 0) centred.push_back(j);
  }
  Matrix shifts = Matrix::Zero(p, static_cast<Index>(centred.size()));
  shifts.row(0) = -centre.cwiseProduct(scale)(centred).transpose() / scale[0];
  same.add_to_columns(centred, shifts);
  same.add_to_columns(derived, mix);
  return same;
}

void undo_additions(const std::vector<Index>& changed, const Matrix& additions,
                    Vector& y) {
  for (Index k = additions.cols() - 1; k >= 0; --k) {
    const double coordinate = y[changed[k]];
    y -= coordinate * additions.col(k);
  }
}

}  // namespace quasifit
