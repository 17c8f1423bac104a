#include "hmp/windows.h"

#include <algorithm>
#include <cmath>

namespace quasifit::hmp {
namespace {

// The first test in `range` at or past `position`. It is usually near the
// range's beginning, so the search strides out from there.
Index first_from(const Track& track, Range range, double position) {
  Index stride = 1;
  const auto before = [&] {
    return range.begin + stride <= range.end &&
           track.position(range.begin + stride - 1) < position;
  };
  for (; before(); stride *= 2) range.begin += stride;
  for (stride /= 2; stride > 0; stride /= 2) {
    if (before()) range.begin += stride;
  }
  return range.begin;
}

void lay_windows(const Track& track, int chromosome, const WindowGrid& grid,
                 Stretches& windows) {
  const Range all = track.chromosomes[chromosome];
  const double first = track.position(all.begin);
  const double origin = std::isnan(grid.origin) ? first : grid.origin;
  // With both edges on one grid, rounding opens no gap between two windows.
  const double steps_wide = grid.width / grid.step;
  const auto edge = [&](double steps) { return origin + steps * grid.step; };
  const auto end_of = [&](double k) {
    return steps_wide == std::floor(steps_wide) ? edge(k + steps_wide)
                                                : edge(k) + grid.width;
  };
  double k = std::floor((first - origin) / grid.step);
  if (edge(k) > first) --k;
  for (Range held{all.begin, all.begin}; held.end < all.end; ++k) {
    held.begin = first_from(track, {held.begin, all.end}, edge(k));
    held.end =
        first_from(track, {std::max(held.begin, held.end), all.end}, end_of(k));
    if (held.begin < held.end) {
      windows.add(chromosome, edge(k), end_of(k), held);
    } else if (held.end < all.end) {
      const double next = track.position(held.end);
      k = std::max(k, std::floor((next - grid.width - origin) / grid.step) - 1);
    }
  }
}

}  // namespace

Stretches sum_windows(const PValues& p, const Track& track,
                      const WindowGrid& grid, const Runtime& runtime) {
  Stretches windows;
  const int chromosomes = static_cast<int>(track.chromosomes.size());
  for (int chromosome = 0; chromosome < chromosomes; ++chromosome) {
    const Index done = windows.size();
    lay_windows(track, chromosome, grid, windows);
    sum_sliding(p, windows.ranges.data() + done, windows.size() - done,
                windows.totals.data() + done);
    runtime.poll();
  }
  return windows;
}

}  // namespace quasifit::hmp
