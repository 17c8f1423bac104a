// The smallest sets whose evidence reaches a critical value. Evidence grows
// with the set, so every set that holds one of these is significant too.
#ifndef QUASIFIT_HMP_SEARCH_H
#define QUASIFIT_HMP_SEARCH_H

#include <vector>

#include "hmp/p_values.h"
#include "hmp/track.h"

namespace quasifit::hmp {

struct DisjointSets {
  std::vector<Total> totals;
  std::vector<int> members;  // Tests counted from 1, set after set.
};

// The smallest significant set, then the smallest among the tests that are
// left, and so on.
DisjointSets search_subsets(const PValues& p, Evidence critical,
                            const Runtime& runtime);

struct Branches {
  std::vector<Total> totals;
  std::vector<int> nodes;
  std::vector<int> owners;  // For each node, the branch that it is in, or 0.
};

// The significant nodes that have no significant child. `totals` has each
// node's own tests. Nodes and branches count from 1; a parent comes after its
// children, and the last node is the root.
Branches search_tree(std::vector<Total> totals, const int* parents,
                     Evidence critical);

// Every significant interval that holds no shorter one, for a sorted track
// with no missing p-value. Tests at one position stay together.
Stretches search_intervals(const PValues& p, const Track& track,
                           Evidence critical, const Runtime& runtime);

// Takes the shortest interval, then the shortest that avoids it, and so on.
// No interval may hold another.
Stretches drop_overlaps(const Stretches& intervals);

}  // namespace quasifit::hmp

#endif
