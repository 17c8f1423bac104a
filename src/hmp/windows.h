// Sliding windows along a sorted track.
#ifndef QUASIFIT_HMP_WINDOWS_H
#define QUASIFIT_HMP_WINDOWS_H

#include "hmp/track.h"

namespace quasifit::hmp {

// Window k holds the positions in [origin + k step, origin + k step + width).
struct WindowGrid {
  double width;
  double step;
  double origin;  // NaN for each chromosome's first position.
};

// The windows that hold a test, from the last that starts at or before a
// chromosome's first test to the first that ends after its last test.
Stretches sum_windows(const PValues& p, const Track& track,
                      const WindowGrid& grid, const Runtime& runtime);

}  // namespace quasifit::hmp

#endif
