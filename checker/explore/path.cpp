#include "checker/explore/path.h"

#include <fmt/format.h>

#include <algorithm>

namespace tsafe {

std::string label_of(const Move& move) {
  return fmt::format("{}: {}", move.actor.name(), move.action);
}

Run run_along(const Blueprint& blueprint, const Path& path) {
  Instance reduced(blueprint);
  Walker walker(blueprint);
  Run run;
  State state = walker.instance().initial_state();
  for (std::size_t i = 1; i < path.states.size(); ++i) {
    const std::string label = path.moves.empty() ? "" : path.moves[i];
    std::vector<std::pair<Turn, State>> successors;
    walker.successors(
        state, {[&](const Move& move, int) { return label.empty() || label == label_of(move); }},
        [&](const Turn& turn, const State& next) { successors.emplace_back(turn, next); });
    const auto found = std::find_if(successors.begin(), successors.end(), [&](const auto& one) {
      return reduced.representative(one.second) == path.states[i];
    });
    if (found == successors.end()) unsound_reduction();
    run.push_back(found->first);
    state = found->second;
  }
  return run;
}

}  // namespace tsafe
