// The rows of a GLM.
#ifndef QUASIFIT_GLM_DATA_H
#define QUASIFIT_GLM_DATA_H

#include "family/family.h"
#include "matrix/tile.h"

namespace quasifit {

// The design's selection picks rows of each vector. All but `y` may be null.
struct Data {
  Design design;
  const double* y = nullptr;
  const double* weights = nullptr;
  const double* offset = nullptr;
  const double* given_predictor = nullptr;  // the user's etastart
};

// A mean that the family allows, close to the weighted mean response.
struct ConstantMean {
  double mu;
  double eta;
};

// A tile's response, weights and family values.
class TileValues {
 public:
  explicit TileValues(Index capacity)
      : family(capacity), columns_(capacity, 4) {}

  FamilyValues family;
  double* prior_weight() const { return columns_[0]; }  // zero in the padding
  double* offset() const { return columns_[1]; }
  double* score() const { return columns_[2]; }
  double* weight() const { return columns_[3]; }

  void read(const Data& data, const Tile& tile) const {
    tile.gather(data.y, 0, family.y());
    tile.gather(data.weights, 1, prior_weight());
    tile.gather(data.offset, 0, offset());
    for (Index i = tile.rows(); i < padded(tile.rows()); ++i) {
      prior_weight()[i] = offset()[i] = 0;
    }
  }

  // Sets family.eta(), after read(). False if any predictor is not finite.
  bool predict(const Tile& tile, const Vector& coordinates) const;

 private:
  Workspace columns_;
};

}  // namespace quasifit

#endif
