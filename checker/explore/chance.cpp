#include "checker/explore/chance.h"

#include "checker/explore/sampler.h"

namespace tsafe {

constexpr int kMostRuns = 5000;
constexpr int kLongestRun = 200;

std::map<int, int> reach_by_chance(const Blueprint& blueprint, const std::vector<int>& properties,
                                   const Budget& budget) {
  Walker walker(blueprint);
  Instance& instance = walker.instance();
  std::map<int, int> steps_to;
  for (int run = 0; run < kMostRuns && steps_to.size() < properties.size(); ++run) {
    budget.check();
    Sampler sampler(walker, run);
    State state = instance.initial_state();
    for (int steps = 1; steps <= kLongestRun && sampler.advance(state); ++steps) {
      for (const int number : properties) {
        const auto& test = walker.model().properties[number].test;
        if (test ? instance.holds(test, state) : (instance.stepper().milestones >> number & 1) != 0)
          steps_to.try_emplace(number, steps);
      }
    }
  }
  return steps_to;
}

}  // namespace tsafe
