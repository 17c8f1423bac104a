#include "hmp/search.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace quasifit::hmp {
namespace {

struct RankedTest {
  Evidence evidence;
  int test;

  // The strongest first; among equals, the earliest.
  bool operator<(const RankedTest& other) const {
    if (other.evidence < evidence) return true;
    return !(evidence < other.evidence) && test < other.test;
  }
};

struct RankedInterval {
  double length;
  double log_evidence;
  Index index;

  // The shortest first; among equals, the strongest, and then the earliest.
  bool operator<(const RankedInterval& other) const {
    return std::tie(length, other.log_evidence, index) <
           std::tie(other.length, log_evidence, other.index);
  }
};

// A queue that knows its total without subtracting: new items wait on one
// stack, and move to the other as running totals when that is empty.
class TotalQueue {
 public:
  explicit TotalQueue(Index capacity) { waiting_.reserve(capacity); }

  Total total() const {
    return leaving_.empty() ? waiting_total_ : leaving_.back() + waiting_total_;
  }
  void push(const Total& item) {
    waiting_.push_back(item);
    waiting_total_ += item;
  }
  void pop() {
    if (leaving_.empty()) {
      leaving_.swap(waiting_);
      std::reverse(leaving_.begin(), leaving_.end());
      std::partial_sum(leaving_.begin(), leaving_.end(), leaving_.begin());
      waiting_total_ = {};
    }
    leaving_.pop_back();
  }

 private:
  std::vector<Total> leaving_;
  std::vector<Total> waiting_;
  Total waiting_total_;
};

void search_chromosome(const PValues& p, const Track& track, int chromosome,
                       Evidence critical, Stretches& found) {
  const Range all = track.chromosomes[chromosome];
  TotalQueue queue(all.end - all.begin);
  for (Index end = all.begin; end < all.end;) {
    const double position = track.position(end);
    Total site;
    while (end < all.end && track.position(end) == position) {
      site += p.at(end++);
    }
    queue.push(site);
    Total shortest;
    for (; queue.total().reaches(critical); queue.pop()) {
      shortest = queue.total();
    }
    if (shortest.count == 0) continue;
    const Index begin = end - shortest.count;
    found.add(chromosome, track.position(begin), position, {begin, end},
              shortest);
  }
}

}  // namespace

DisjointSets search_subsets(const PValues& p, Evidence critical,
                            const Runtime& runtime) {
  std::vector<RankedTest> ranked;
  ranked.reserve(p.size);
  for (int test = 0; test < p.size; ++test) {
    const Total one = p.at(test);
    if (one.weight > 0) ranked.push_back({one.evidence, test});
  }
  DisjointSets found;
  Total open;
  auto closed = ranked.begin();
  // Sorts in growing batches, and only while the rest can still fill a set.
  Index batch = 4096;
  for (auto next = ranked.begin(); next != ranked.end(); batch *= 8) {
    Evidence within_reach = open.evidence;
    std::for_each(next, ranked.end(), [&](const RankedTest& ranked_test) {
      within_reach = within_reach + ranked_test.evidence;
    });
    if (next != ranked.begin() && within_reach < critical) break;
    const auto stop = next + std::min(batch, ranked.end() - next);
    std::nth_element(next, stop, ranked.end());
    std::sort(next, stop);
    while (next != stop) {
      open += p.at((next++)->test);
      if (!open.reaches(critical)) continue;
      found.totals.push_back(open);
      for (; closed != next; ++closed) {
        found.members.push_back(closed->test + 1);
      }
      open = {};
    }
    runtime.poll();
  }
  return found;
}

Branches search_tree(std::vector<Total> totals, const int* parents,
                     Evidence critical) {
  const int root = static_cast<int>(totals.size()) - 1;
  std::vector<bool> has_significant_child(totals.size());
  Branches found{{}, {}, std::vector<int>(totals.size())};
  for (int node = 0; node <= root; ++node) {
    const bool significant = totals[node].reaches(critical);
    if (significant && !has_significant_child[node]) {
      found.totals.push_back(totals[node]);
      found.nodes.push_back(node + 1);
      found.owners[node] = static_cast<int>(found.nodes.size());
    }
    if (node == root) break;
    totals[parents[node] - 1] += totals[node];
    if (significant) has_significant_child[parents[node] - 1] = true;
  }
  for (int node = root - 1; node >= 0; --node) {
    int& owner = found.owners[node];
    if (owner == 0) owner = found.owners[parents[node] - 1];
  }
  return found;
}

Stretches search_intervals(const PValues& p, const Track& track,
                           Evidence critical, const Runtime& runtime) {
  Stretches found;
  const int chromosomes = static_cast<int>(track.chromosomes.size());
  for (int chromosome = 0; chromosome < chromosomes; ++chromosome) {
    search_chromosome(p, track, chromosome, critical, found);
    runtime.poll();
  }
  return found;
}

Stretches drop_overlaps(const Stretches& intervals) {
  std::vector<RankedInterval> ranked(intervals.size());
  Index places = 0;
  for (Index k = 0; k < intervals.size(); ++k) {
    ranked[k] = {intervals.ends[k] - intervals.starts[k],
                 intervals.totals[k].evidence.log(), k};
    places = std::max(places, intervals.ranges[k].end);
  }
  std::sort(ranked.begin(), ranked.end());
  std::vector<bool> covered(places);
  std::vector<bool> taken(ranked.size());
  for (const RankedInterval& interval : ranked) {
    // No interval holds another, so any overlap reaches one of its ends.
    const auto [begin, end] = intervals.ranges[interval.index];
    if (covered[begin] || covered[end - 1]) continue;
    std::fill(covered.begin() + begin, covered.begin() + end, true);
    taken[interval.index] = true;
  }
  Stretches kept;
  for (Index k = 0; k < intervals.size(); ++k) {
    if (!taken[k]) continue;
    kept.add(intervals.chromosomes[k], intervals.starts[k], intervals.ends[k],
             intervals.ranges[k], intervals.totals[k]);
  }
  return kept;
}

}  // namespace quasifit::hmp
