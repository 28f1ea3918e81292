#include "checker/explore/components.h"

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>
#include <boost/property_map/function_property_map.hpp>

#include <algorithm>
#include <utility>

namespace tsafe {
namespace {

using Subgraph =
    boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                       boost::no_property, StateIndex, std::size_t>;

Subgraph induced_by(const StateGraph& graph, const std::vector<StateIndex>& states,
                    const Budget& budget) {
  // Of the graph, the lists that it is built from, and the stacks and maps of Tarjan's algorithm.
  constexpr std::size_t kEdgeBytes = 12;
  constexpr std::size_t kVertexBytes = 128;
  std::size_t most_edges = 0;
  for (const StateIndex state : states) most_edges += graph.targets(state).size();
  budget.require(graph.size() * sizeof(StateIndex) + most_edges * kEdgeBytes +
                 states.size() * kVertexBytes);

  const auto size = static_cast<StateIndex>(states.size());
  std::vector<StateIndex> vertex_of(graph.size(), kNoState);
  for (StateIndex vertex = 0; vertex < size; ++vertex) vertex_of[states[vertex]] = vertex;
  std::vector<std::pair<StateIndex, StateIndex>> edges;
  edges.reserve(most_edges);
  Pacer pacer(budget);
  for (StateIndex vertex = 0; vertex < size; ++vertex) {
    pacer.tick();
    for (const StateIndex target : graph.targets(states[vertex])) {
      if (vertex_of[target] != kNoState) edges.emplace_back(vertex, vertex_of[target]);
    }
  }
  return {boost::edges_are_sorted, edges.begin(), edges.end(), size, edges.size()};
}

}  // namespace

std::vector<std::vector<StateIndex>> cyclic_components(const StateGraph& graph,
                                                       const std::vector<StateIndex>& states,
                                                       const Budget& budget) {
  if (states.empty()) return {};
  const Subgraph subgraph = induced_by(graph, states, budget);
  std::vector<StateIndex> component(states.size());
  Pacer pacer(budget);
  const auto paced = [&](StateIndex vertex) -> StateIndex& {
    pacer.tick();
    return component[vertex];
  };
  std::vector<StateIndex> sizes(
      boost::strong_components(subgraph, boost::make_function_property_map<StateIndex>(paced)));
  for (const StateIndex number : component) ++sizes[number];

  std::vector<std::vector<StateIndex>> cyclic;
  std::vector<StateIndex> place(sizes.size(), kNoState);
  for (std::size_t vertex = 0; vertex < states.size(); ++vertex) {
    const StateIndex number = component[vertex];
    if (sizes[number] == 1) continue;
    if (place[number] == kNoState) {
      place[number] = static_cast<StateIndex>(cyclic.size());
      cyclic.emplace_back().reserve(sizes[number]);
    }
    cyclic[place[number]].push_back(states[vertex]);
  }
  return cyclic;
}

// A state whose successors lie on no cycle lies on none itself. Most edges of a breadth-first order
// point forward, so a few backward sweeps, which read memory in order, clear most of a protocol's
// graph at a fraction of the cost of a depth-first search.
std::vector<StateIndex> possibly_cyclic(const StateGraph& graph,
                                        const std::function<bool(StateIndex)>& test,
                                        const Budget& budget) {
  constexpr int kMostSweeps = 8;
  budget.require(graph.size() * (sizeof(StateIndex) + 1));
  std::vector<std::uint8_t> open(graph.size());
  std::vector<StateIndex> states;
  states.reserve(graph.size());
  Pacer pacer(budget);
  for (StateIndex state = graph.size(); state-- > 0;) {
    pacer.tick();
    if (!test(state)) continue;
    open[state] = 1;
    states.push_back(state);
  }
  for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
    const std::size_t cleared = std::erase_if(states, [&](StateIndex state) {
      pacer.tick();
      std::uint8_t leads_on = 0;
      for (const StateIndex target : graph.targets(state)) leads_on |= open[target];
      open[state] = leads_on;
      return leads_on == 0;
    });
    if (cleared <= states.size() / 16) break;
  }
  std::reverse(states.begin(), states.end());
  return states;
}

}  // namespace tsafe
