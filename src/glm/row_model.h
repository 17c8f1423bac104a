// The fused pass over rows in memory.
#ifndef QUASIFIT_GLM_ROW_MODEL_H
#define QUASIFIT_GLM_ROW_MODEL_H

#include <vector>

#include "glm/data.h"
#include "matrix/sweep.h"
#include "solve/model.h"

namespace quasifit {

Traits family_traits(const Family& family);

class RowModel : public Model {
 public:
  RowModel(const Data& data, const Family& family, ConstantMean constant,
           const Runtime& runtime);

  Traits traits() const override { return traits_; }
  Summary summarise(const Basis& basis, const Request& request) override;

  // Has each pass over all rows at given coordinates write its linear
  // predictor.
  void record_predictor(double* out) { recorded_ = out; }
  const Vector& recorded_at() const { return recorded_at_; }

 private:
  // Aligned so that no two threads write to one cache line.
  struct alignas(128) Partial : Summary {};

  bool records(const Request& request) const;
  bool set_predictor(const Tile& tile, const Request& request,
                     const TileValues& values, bool& takes_step) const;
  void add_tile(const Tile& tile, const Request& request,
                const TileValues& values, Summary& total) const;

  const Data& data_;
  const Family& family_;
  ConstantMean constant_;
  Sweep sweep_;
  Traits traits_;
  double* recorded_ = nullptr;
  Vector recorded_at_;
  std::vector<TileValues> values_;  // per thread
  std::vector<Partial> partial_;    // per thread
};

}  // namespace quasifit

#endif
