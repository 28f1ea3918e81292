// Turns a path through representatives into a run of the unreduced model.
#pragma once

#include <optional>
#include <vector>

#include "checker/explore/walker.h"

namespace tsafe {

struct Path {
  std::vector<State> states;
  // For a run that never ends: the state to which the last one is equal, and the move into each
  // state, since fairness depends on who takes a step.
  std::optional<std::size_t> loop_start;
  std::vector<std::string> moves;
};

// Names a move for Path.
std::string label_of(const Move& move);

// Throws ModelError if the unreduced model cannot follow the path, which shows that a reduction
// does not suit the model.
Run run_along(const Blueprint& blueprint, const Path& path);

}  // namespace tsafe
