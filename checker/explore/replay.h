// Turns a path through representatives into a run of the unreduced model, told in words.
#pragma once

#include <optional>
#include <vector>

#include "checker/explore/instance.h"
#include "traces/trace.h"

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

// The path must end in a state that fails the property. Throws ModelError if the unreduced model
// cannot follow it, which shows that a reduction does not suit the model.
Trace replay(const Blueprint& blueprint, const Path& path, int property);

}  // namespace tsafe
