// Random runs get deep far sooner than a search does. Before a model's coarse form stands in for
// it, they meet its `reachable` properties, and may show that the coarse form must not pass.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "checker/budget.h"
#include "checker/explore/instance.h"

namespace tsafe {

// For each sought property that a seeded run has met, the steps that it took. Nothing if a run has
// violated an invariant.
std::optional<std::map<int, int>> reach_by_chance(const Blueprint& blueprint,
                                                  const std::vector<int>& sought,
                                                  const std::vector<int>& invariants,
                                                  const Budget& budget);

}  // namespace tsafe
