#include "checker/explore/vet.h"

#include "checker/explore/sampler.h"

namespace tsafe {
namespace {

constexpr int kRuns = 4;
constexpr int kLongestRun = 40;

// One alternative of every step, and every property.
std::vector<State> behaviour_in(Walker& walker, const State& state) {
  std::vector<State> seen;
  // To meet each step makes the stepper check the state before it, which is too slow to do always.
  walker.successors(state,
                    {[](const Move&, int) { return true; }, [](std::size_t, int) { return 0; },
                     [](const char*) {}},
                    [&](const Turn& /*turn*/, const State& next) { seen.push_back(next); });
  for (const Property& property : walker.model().properties) {
    for (const auto* test : {&property.test, &property.trigger}) {
      if (!*test || !property.applies) continue;
      seen.push_back({walker.instance().holds(*test, state) ? Word{1} : Word{0}});
      if (!walker.instance().stepper().unchanged())
        throw ModelError(property.name + " changes a variable; only an effect may");
    }
  }
  return seen;
}

}  // namespace

Word vet(const Blueprint& blueprint) {
  Walker walker(blueprint);
  std::vector<std::pair<State, std::vector<State>>> visited;
  for (int run = 0; run < kRuns; ++run) {
    Sampler sampler(walker, run);
    State state = walker.instance().initial_state();
    for (int step = 0; step < kLongestRun; ++step) {
      visited.emplace_back(state, behaviour_in(walker, state));
      if (!sampler.advance(state)) break;
    }
  }
  Word hash = 0;
  for (const auto& [state, behaviour] : visited) {
    for (const State& words : behaviour) {
      for (const Word word : words) hash = scramble(hash + word + 1);
    }
    if (behaviour_in(walker, state) != behaviour)
      model_error(
          "it behaves differently in the same state; all that changes must be a Var, and nothing "
          "may be random");
  }
  return hash;
}

}  // namespace tsafe
