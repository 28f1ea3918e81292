// Liveness under weak fairness: an actor that can take an action from some point on, without a
// break, takes it in the end. Nothing else has to happen, so a run may stop wherever only unfair
// steps are possible.
//
// A property fails if a run can be triggered and then miss the goal for ever: by stopping, or by
// circling in a component where every action that is possible throughout labels an edge inside it.
#pragma once

#include <optional>

#include "checker/explore/path.h"
#include "checker/explore/state_graph.h"

namespace tsafe {

// A shortest way to such a stop or loop. `property` counts along those that the graph evaluated.
std::optional<Path> find_lasso(const StateGraph& graph, const StateSet& states,
                               std::size_t property, const Budget& budget);

}  // namespace tsafe
