// Where the tests lie: chromosomes, and positions along each.
#ifndef QUASIFIT_HMP_TRACK_H
#define QUASIFIT_HMP_TRACK_H

#include <vector>

#include "hmp/p_values.h"

namespace quasifit::hmp {

struct Track {
  // One of the two is null. Converting would cost more than a whole scan.
  const int* whole_positions;
  const double* real_positions;
  std::vector<Range> chromosomes;  // None is empty.

  double position(Index test) const {
    return whole_positions ? whole_positions[test] : real_positions[test];
  }
};

// Stretches of a track, with the tests in each and their total.
struct Stretches {
  std::vector<int> chromosomes;
  std::vector<double> starts;
  std::vector<double> ends;
  std::vector<Range> ranges;
  std::vector<Total> totals;

  Index size() const { return static_cast<Index>(ranges.size()); }
  void add(int chromosome, double start, double end, Range range,
           const Total& total = {}) {
    chromosomes.push_back(chromosome);
    starts.push_back(start);
    ends.push_back(end);
    ranges.push_back(range);
    totals.push_back(total);
  }
};

}  // namespace quasifit::hmp

#endif
