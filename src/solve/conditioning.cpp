#include "solve/conditioning.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace quasifit {
namespace {

constexpr double kRankTolerance = 1e-11;
constexpr int kMostRounds = 30;

// Normal equations lose as many more digits than QR as this has. Deriving most
// columns of a wide design would double the cost of each pass.
double tolerable_condition(Index columns) { return columns <= 50 ? 10 : 1e3; }

// The weighted lengths of the design's columns, on the scale of the basis.
struct Lengths {
  Vector centred;
  Vector uncentred;
};

// The basis must have no derived columns yet.
Lengths measure_lengths(const Matrix& gram, const Basis& basis) {
  Lengths lengths{gram.diagonal().cwiseSqrt(), Vector(basis.columns())};
  for (Index j = 0; j < basis.columns(); ++j) {
    const double shift = basis.centre[j] * basis.scale[j];
    const double square =
        gram(j, j) + shift * (2 * gram(0, j) + shift * gram(0, 0));
    lengths.uncentred[j] = std::sqrt(std::max(square, 0.0));
  }
  return lengths;
}

// A derived column can also vanish into the rounding of its own terms.
Vector negligible_lengths(const Lengths& lengths, const Basis& basis) {
  Vector negligible = kRankTolerance * lengths.uncentred;
  for (Index k = 0; k < basis.mix.cols(); ++k) {
    double& length = negligible[basis.derived[k]];
    length =
        std::max(length, 4 * kEpsilon *
                             basis.mix.col(k).cwiseAbs().dot(lengths.centred));
  }
  return negligible;
}

// A column that was derived from the aliased one starts afresh.
bool mark_aliased(Index column, Basis& basis) {
  basis.aliased[column] = 1;
  bool disturbed = false;
  for (Index k = 0; k < basis.mix.cols(); ++k) {
    if (basis.mix(column, k) == 0) continue;
    basis.mix.col(k).setZero();
    basis.aliased[basis.derived[k]] = 0;
    disturbed = true;
  }
  return disturbed;
}

// Returns whether the information no longer describes the basis, or the factor
// rests on a column that has turned out to be aliased.
bool mark_all_aliased(const Matrix& gram, const Cholesky& factor,
                      const Vector& negligible, Basis& basis) {
  for (Index j = 0; j < basis.columns(); ++j) {
    if (basis.aliased[j] != 0) continue;
    const double distance =
        factor.in_use(j) ? factor.distance(j) : Cholesky::kResolution;
    const double length = std::sqrt(gram(j, j));
    // Only a column that is its own residual states its relation to the others.
    const bool reduced = length <= 1e3 * negligible[j] || distance > 0.1;
    if (reduced && distance * length <= negligible[j] &&
        mark_aliased(j, basis)) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool improve_basis(const Matrix& information, const Cholesky& factor,
                   Basis& basis, Vector& coordinates) {
  const Index p = basis.columns();
  const double limit = tolerable_condition(p);
  if (factor.complete() &&
      (factor.inverse_bound() <= limit || factor.inverse_norm() < limit / 2))
    return false;

  const Matrix directions = factor.residual_directions();
  const Vector lengths = information.diagonal().cwiseMax(0).cwiseSqrt();
  std::vector<Index> changed;
  double worst = 0;
  for (Index j = 1; j < p; ++j) {
    // An excluded or empty column has no direction but its own.
    if (directions.col(j).head(j).isZero(0)) continue;
    const double condition =
        factor.in_use(j) ? directions.col(j).norm() : kInfinity;
    worst = std::max(worst, condition);
    if (condition > limit / 3) changed.push_back(j);
  }
  if (worst <= limit) return false;

  Matrix additions = Matrix::Zero(p, static_cast<Index>(changed.size()));
  for (Index k = 0; k < additions.cols(); ++k) {
    const Index j = changed[k];
    for (Index i = 0; i < j; ++i) {
      if (!factor.in_use(i)) continue;
      additions(i, k) =
          directions(i, j) / directions(j, j) * lengths[j] / lengths[i];
    }
  }
  basis.add_to_columns(changed, additions);
  undo_additions(changed, additions, coordinates);
  return true;
}

RankedSummary find_rank(Model& model, const Request& request, Basis& basis,
                        const Runtime& runtime) {
  RankedSummary ranked;
  Lengths lengths;
  Vector unused = Vector::Zero(basis.columns());
  for (int round = 0; round < kMostRounds; ++round) {
    ranked.summary = model.summarise(basis, request);
    if (!ranked.summary.valid) break;
    const Matrix& gram = ranked.summary.information;
    if (round == 0) lengths = measure_lengths(gram, basis);
    ranked.factor = Cholesky(gram, basis.aliased, runtime);
    const Index rank = basis.rank();
    if (mark_all_aliased(gram, ranked.factor,
                         negligible_lengths(lengths, basis), basis)) {
      continue;
    }
    if (basis.rank() < rank)
      ranked.factor = Cholesky(gram, basis.aliased, runtime);
    if (!improve_basis(gram, ranked.factor, basis, unused)) break;
  }
  return ranked;
}

}  // namespace quasifit
