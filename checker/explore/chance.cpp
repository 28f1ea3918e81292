#include "checker/explore/chance.h"

#include "checker/explore/sampler.h"

namespace tsafe {

constexpr int kFewestTries = 50;
constexpr int kMostTries = 5000;
constexpr int kLongestTry = 200;

std::optional<std::map<int, int>> reach_by_chance(const Blueprint& blueprint,
                                                  const std::vector<int>& sought,
                                                  const std::vector<int>& invariants,
                                                  const Budget& budget) {
  Walker walker(blueprint);
  Instance& instance = walker.instance();
  std::map<int, int> steps_to;
  for (int run = 0; run < (steps_to.size() < sought.size() ? kMostTries : kFewestTries); ++run) {
    budget.check();
    Sampler sampler(walker, run);
    State state = instance.initial_state();
    for (int steps = 1; steps <= kLongestTry && sampler.advance(state); ++steps) {
      if (walker.failing(invariants, state)) return std::nullopt;
      for (const int number : sought) {
        const auto& test = walker.model().properties[number].test;
        if (test ? instance.holds(test, state) : (instance.stepper().milestones >> number & 1) != 0)
          steps_to.try_emplace(number, steps);
      }
    }
  }
  return steps_to;
}

}  // namespace tsafe
