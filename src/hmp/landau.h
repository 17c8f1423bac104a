// The standard Landau law: stable, with index 1, skewness 1 and scale 1.
// Arguments may be infinite, but not NaN.
#ifndef QUASIFIT_HMP_LANDAU_H
#define QUASIFIT_HMP_LANDAU_H

namespace quasifit::hmp {

// How a probability is expressed: of which tail, and whether as a logarithm.
struct Tail {
  bool lower;
  bool log;
};

double landau_density(double x, bool log);
double landau_probability(double x, Tail tail);
// NaN if `p` is not a probability.
double landau_quantile(double p, Tail tail);

}  // namespace quasifit::hmp

#endif
