// The strongly connected components of a part of the state graph.
#pragma once

#include <functional>
#include <vector>

#include "checker/explore/state_graph.h"

namespace tsafe {

// Those with more than one state, among `states`, which ascend.
std::vector<std::vector<StateIndex>> cyclic_components(const StateGraph& graph,
                                                       const std::vector<StateIndex>& states,
                                                       const Budget& budget);

// The states that pass the test, less most of those that lie on no cycle of such states.
std::vector<StateIndex> possibly_cyclic(const StateGraph& graph,
                                        const std::function<bool(StateIndex)>& test,
                                        const Budget& budget);

}  // namespace tsafe
