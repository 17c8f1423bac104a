// A cluster's working correlation R = L L', as the operations it allows.
#ifndef QUASIFIT_GEE_WORKING_H
#define QUASIFIT_GEE_WORKING_H

#include <memory>

#include "gee/clusters.h"

namespace quasifit {

enum class Form { independence, exchangeable, autoregressive, by_wave };

// Values are correlations, or else odds ratios.
struct Association {
  Form form = Form::independence;
  bool odds_ratio = false;
  double alpha = 0;  // if exchangeable or autoregressive
  Matrix table;      // otherwise, for each pair of waves
  // A correlation matrix from odds ratios must have larger eigenvalues.
  double least_eigenvalue = 0;

  double between(const Cluster& cluster, Index j, Index k) const {
    return form == Form::by_wave
               ? table(cluster.wave[k] - 1, cluster.wave[j] - 1)
               : alpha;
  }
};

class Working {
 public:
  virtual ~Working() = default;

  // False if the cluster's correlation is not positive definite.
  virtual bool factor(const Cluster& /*cluster*/) { return true; }
  // x = L^-1 x
  virtual void whiten(const RowBlock& /*x*/) const {}
  // x = L'^-1 x
  virtual void whiten_transposed(const RowBlock& /*x*/) const {}
};

// The association must outlive the result, unchanged.
std::unique_ptr<Working> make_working(const Association& association);

}  // namespace quasifit

#endif
