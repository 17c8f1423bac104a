// The sandwich's meat, and the moments that give its degrees of freedom (Bell
// and McCaffrey, 2002; Tipton and Pustejovsky, 2015).
//
// Rows arrive whitened: under the working model they are uncorrelated, with
// equal variances. With T' information T = I, a cluster has the rows Y = X T
// and the leverage H = Y Y'. Its corrected score is Y' (I - H)^-power r.
#ifndef QUASIFIT_COVARIANCE_SANDWICH_H
#define QUASIFIT_COVARIANCE_SANDWICH_H

#include "covariance/row_block.h"
#include "matrix/dense.h"

namespace quasifit {

struct SandwichPlan {
  Matrix root;                // T, with a column for each that is not aliased
  double power = 0;           // 0 for CR0, 1/2 for CR2, 1 for CR3
  Matrix contrasts;           // columns, in the coordinates of T
  bool joint = false;         // the contrasts are tested together
  bool with_overlap = false;  // see SandwichSums
};

// Views of a flat vector, which adds over clusters. For contrasts K, write
// G = (I - H)^-power Y K, `own` for G'(I - H)G and `reach` for Y'G.
struct SandwichSums {
  RowBlock meat;
  // The projection on the directions that one cluster alone informs. Only a
  // correction for leverage finds them.
  RowBlock saturated;
  // The sum of `own`: the mean of the estimated variances. Unless the contrasts
  // are joint, only its diagonal, as one row.
  RowBlock expectation;
  // One row: each cluster's own share of the variance of those estimates.
  RowBlock variability;
  // Squares of `reach`, which give the share of pairs of clusters.
  RowBlock overlap;
  Index size;

  SandwichSums(const SandwichPlan& plan, double* flat);
};

class Sandwich {
 public:
  explicit Sandwich(const SandwichPlan& plan);

  // The last column holds the residuals.
  void add_cluster(RowBlock rows, const SandwichSums& sums);

 private:
  RowBlock compress(const RowBlock& rows);
  RowBlock correction(const RowBlock& leverage, const RowBlock& scaled,
                      const SandwichSums& sums);
  RowBlock correction_by_series(const RowBlock& leverage, double trace);
  void add_separate(const RowBlock& corrected, const RowBlock& fitted,
                    const RowBlock& reach, const SandwichSums& sums) const;
  void add_joint(const RowBlock& corrected, const RowBlock& fitted,
                 const RowBlock& reach, const SandwichSums& sums);

  const SandwichPlan& plan_;
  struct {
    RowBuffer root, targets, compressed, scaled, flipped, leverage, correction,
        spare, raw, corrected, fitted, reach, score;
  } buffers_;
  RowBlock root_{};
  RowBlock targets_{};  // takes [X r] to [Y K, r]
  Matrix tall_;
};

}  // namespace quasifit

#endif
