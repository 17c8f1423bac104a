#include "hmp/p_values.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "kernel/dispatch.h"
#include "kernel/elementary.h"
#include "kernel/pack.h"
#include "kernel/parallel.h"

namespace quasifit::hmp {
namespace {

constexpr Index kChunk = 512;
constexpr Index kBlock = Index{1} << 18;

// Turns a value on one of the two logarithmic scales into -log p.
constexpr double surprisal_factor(Scale scale) {
  return scale == Scale::kLog ? -1 : 2.302585092994045684;
}

// Zero if low <= x <= high; otherwise positive or NaN.
template <int W>
QUASIFIT_INLINE Pack<W> excess(const Pack<W>& x, double low, double high) {
  const Pack<W> above = x - low;
  const Pack<W> below = high - x;
  return (abs(above) - above) + (abs(below) - below);
}

// Sums whole packs, and gives up if a value is missing, invalid or tiny.
struct SumOrdinary {
  template <int W>
  QUASIFIT_INLINE static std::optional<Total> run(const PValues& p,
                                                  const Range& range) {
    using P = Pack<W>;
    P weights = 0.0;
    P evidence = 0.0;
    P outside = 0.0;
    for (Index i = range.begin; i < range.end; i += W) {
      const P value = P::load(p.values + i);
      const P weight = p.weights ? P::load(p.weights + i) : P(1.0);
      weights += weight;
      if (p.scale == Scale::kP) {
        outside += excess(value, Evidence::kSmallestP, 1);
        evidence += weight / value;
      } else {
        const P surprisal = value * surprisal_factor(p.scale);
        outside += excess(surprisal, 0, Evidence::kLargestLog);
        evidence += weight * exp(surprisal);
      }
    }
    if (sum(outside) != 0) return std::nullopt;
    return Total{range.end - range.begin, sum(weights),
                 Evidence(sum(evidence))};
  }
};

Total sum_chunk(const PValues& p, Range range) {
  const Index packed = range.end - (range.end - range.begin) % kWidestPack;
  std::optional<Total> ordinary;
  if (packed > range.begin) {
    ordinary = dispatch<SumOrdinary>(p, Range{range.begin, packed});
  }
  Total total = ordinary.value_or(Total{});
  for (Index i = range.begin + total.count; i < range.end; ++i) {
    total += p.at(i);
  }
  return total;
}

}  // namespace

Total PValues::at_by_log(Index test) const {
  const double value = values[test];
  if (std::isnan(value)) return {};
  const double surprisal =
      scale == Scale::kP ? -std::log(value) : value * surprisal_factor(scale);
  if (!(surprisal >= 0)) return {1, kNaN, Evidence()};
  const double w = weight(test);
  // A test without weight counts for nothing, even at p = 0.
  if (w == 0) return {1, 0, Evidence()};
  return {1, w,
          surprisal < Evidence::kLargestLog
              ? Evidence(w * std::exp(surprisal))
              : Evidence::from_log(surprisal + std::log(w))};
}

Total PValues::sum(Range range) const {
  Total total;
  for (Index begin = range.begin; begin < range.end; begin += kChunk) {
    total += sum_chunk(*this, {begin, std::min(begin + kChunk, range.end)});
  }
  return total;
}

Total PValues::sum_all(const Runtime& runtime) const {
  std::vector<Total> blocks(ceil_div(size, kBlock));
  for_each_block(ceil_div(size, kBlock), runtime, [&](Index block, int) {
    blocks[block] = sum({block * kBlock, std::min((block + 1) * kBlock, size)});
  });
  Total total;
  for (const Total& block : blocks) total += block;
  return total;
}

std::vector<Total> sum_sets(const PValues& p, const Membership& membership) {
  std::vector<Total> totals(membership.set_count);
  for (Index pair = 0; pair < membership.pairs; ++pair) {
    const int set = membership.sets[pair];
    if (set < 1) continue;
    totals[set - 1] +=
        p.at(membership.tests ? membership.tests[pair] - 1 : pair);
  }
  return totals;
}

// Each batch of ranges straddles one pivot, so each total is a sum leftwards
// from the pivot plus a sum rightwards from it.
void sum_sliding(const PValues& p, const Range* ranges, Index count,
                 Total* totals) {
  for (Index first = 0, last = 0; first < count; first = last) {
    const Index pivot = ranges[first].end;
    Total right;
    for (Index edge = pivot; last < count && ranges[last].begin < pivot;
         edge = ranges[last++].end) {
      right += p.sum({edge, ranges[last].end});
      totals[last] = right;
    }
    Total left;
    for (Index edge = pivot, k = last - 1; k >= first;
         edge = ranges[k--].begin) {
      left += p.sum({ranges[k].begin, edge});
      totals[k] += left;
    }
  }
}

}  // namespace quasifit::hmp
