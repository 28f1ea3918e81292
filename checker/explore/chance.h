// Meets `reachable` properties by random runs, which get deep far sooner than a search does.
#pragma once

#include <map>
#include <vector>

#include "checker/budget.h"
#include "checker/explore/instance.h"

namespace tsafe {

// For each of these properties that a seeded run has met, the steps that it took.
std::map<int, int> reach_by_chance(const Blueprint& blueprint, const std::vector<int>& properties,
                                   const Budget& budget);

}  // namespace tsafe
