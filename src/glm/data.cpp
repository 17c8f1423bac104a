#include "glm/data.h"

#include "kernel/dispatch.h"

namespace quasifit {
namespace {

struct AddOffset {
  template <int W>
  QUASIFIT_INLINE static bool run(Index rows, const double* offset,
                                  double* eta) {
    Pack<W> zero_if_finite = 0.0;
    for (Index i = 0; i < rows; i += W) {
      const Pack<W> total = Pack<W>::load(eta + i) + Pack<W>::load(offset + i);
      total.store(eta + i);
      zero_if_finite += total * 0.0;
    }
    return sum(zero_if_finite) == 0;
  }
};

}  // namespace

bool TileValues::predict(const Tile& tile, const Vector& coordinates) const {
  tile.multiply(coordinates.data(), family.eta());
  return dispatch<AddOffset>(padded(tile.rows()), offset(), family.eta());
}

}  // namespace quasifit
