#include "checker/explore/audit.h"

#include <fmt/format.h>

#include <random>
#include <set>

namespace tsafe {
namespace {

constexpr int kLongestWalk = 100;
constexpr std::size_t kSuccessorsToCompare = 4000;

[[noreturn]] void fail(const std::string& what) {
  throw ModelError(fmt::format(
      "{} between two states that should be equivalent: the model tells interchangeable nodes "
      "apart, or forgets a value that it reads later",
      what));
}

void compare_properties(Instance& instance, const State& a, const State& b) {
  for (const Property& property : instance.declarations().properties) {
    for (const auto* test : {&property.test, &property.trigger}) {
      if (property.applies && *test && instance.holds(*test, a) != instance.holds(*test, b)) {
        fail(property.name + " differs");
      }
    }
  }
}

}  // namespace

void audit(const Blueprint& blueprint, const Budget& budget) {
  Instance reduced(blueprint);
  if (!reduced.uses_symmetry() && !reduced.forgets()) return;
  Instance real({blueprint.type, blueprint.settings, kUnreduced});

  std::minstd_rand random;  // NOLINT(cert-msc*): the same walks on every run.
  State state = real.initial_state();
  int length = 0;
  for (std::size_t compared = 0; compared < kSuccessorsToCompare;) {
    budget.check();
    const State representative = reduced.representative(state);
    compare_properties(real, state, representative);

    const std::vector<State> successors = real.successors(state);
    std::set<State> actual{representative};
    for (const State& successor : successors) actual.insert(reduced.representative(successor));
    std::set<State> searched{representative};
    for (const State& successor : reduced.successors(representative)) searched.insert(successor);
    if (actual != searched) fail("the possible steps differ");

    compared += successors.size() + 1;
    length = successors.empty() || length == kLongestWalk ? 0 : length + 1;
    state = length == 0 ? real.initial_state() : successors[random() % successors.size()];
  }
}

}  // namespace tsafe
