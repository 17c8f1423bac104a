// Laws for independent errors e, of mean 0 and variance 1, through their
// cumulant generating functions.
#ifndef QUASIFIT_COLLINEARITY_LAWS_H
#define QUASIFIT_COLLINEARITY_LAWS_H

#include <memory>

#include "kernel/workspace.h"

namespace quasifit::collinearity {

// K(t), K'(t) and K''(t). The slope is infinite where K does not exist.
struct Cumulants {
  double value = 0;
  double slope = 0;
  double curvature = 0;
};

// Some rows, and for each x = u times the law's sensitivity.
struct LawRows {
  const int* row;
  const double* x;
  Index count;
};

// Power series run from the square to this power.
constexpr Index kSeriesOrder = 10;

class Law {
 public:
  virtual ~Law() = default;

  // The cumulant function of the sum of u e over the rows.
  virtual Cumulants evaluate(const LawRows& rows, double t) const = 0;

  // While |t x| < 1, row i adds the sum over k of series(k)[i] (t x)^k.
  const double* series(Index power) const { return columns_[power - 1]; }
  const double* sensitivity() const { return columns_[0]; }

 protected:
  explicit Law(Index rows);
  // Column 0 is the sensitivity, and the others are the series.
  const Workspace& columns() const { return columns_; }

 private:
  Workspace columns_;
};

// e = scale (count - mean), where the count has variance mean (1 - shape). It
// is binomial with probability `shape` if that is positive, Poisson if it is
// zero, and otherwise negative binomial.
struct Counts {
  const double* mean;
  const double* shape;
  const double* scale;
};

std::unique_ptr<Law> count_law(const Counts& counts, Index rows);

// Each e is drawn from the residuals, once they are centred and scaled.
std::unique_ptr<Law> empirical_law(const double* residuals, Index rows);

}  // namespace quasifit::collinearity

#endif
