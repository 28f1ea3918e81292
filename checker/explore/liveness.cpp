#include "checker/explore/liveness.h"

#include <algorithm>
#include <deque>
#include <limits>

#include "checker/explore/components.h"

namespace tsafe {
namespace {

struct Edge {
  StateIndex target;
  Label label;
};

class LassoFinder {
 public:
  LassoFinder(const StateGraph& graph, std::size_t property, const Budget& budget)
      : graph_(graph), property_(property), budget_(budget), pacer_(budget) {
    budget.require(graph.size() * sizeof(StateIndex));
    trap_.resize(graph.size());
  }

  // Marks the states in which a fair run can miss the goal for ever. False if there are none.
  bool find_traps() {
    const auto misses_goal = [&](StateIndex state) { return graph_.misses_goal(state, property_); };
    bool found = false;
    StateIndex number = kStuck;
    for (const auto& component :
         cyclic_components(graph_, possibly_cyclic(graph_, misses_goal, budget_), budget_)) {
      ++number;
      for (const StateIndex state : component) trap_[state] = number;
      if (is_fair(component)) {
        found = true;
      } else {
        for (const StateIndex state : component) trap_[state] = kNoTrap;
      }
    }
    for (StateIndex state = 0; state < graph_.size(); ++state) {
      pacer_.tick();
      if (trap_[state] != kNoTrap || !misses_goal(state) || !can_stop(state)) continue;
      trap_[state] = kStuck;
      found = true;
    }
    return found;
  }

  // Breadth first over pairs of a state and whether the goal is owed.
  bool find_stem() {
    using Pair = std::uint64_t;
    constexpr Pair kUnseen = std::numeric_limits<Pair>::max();
    const auto enter = [&](StateIndex state, bool owed) {
      owed = graph_.misses_goal(state, property_) && (owed || graph_.triggers(state, property_));
      return Pair{state} * 2 + (owed ? 1 : 0);
    };
    budget_.require(graph_.size() * sizeof(Pair) * 4);
    std::vector<Pair> parent(Pair{graph_.size()} * 2, kUnseen);
    const Pair start = enter(StateGraph::kInitial, false);
    parent[start] = start;
    for (std::deque<Pair> queue{start}; !queue.empty(); queue.pop_front()) {
      pacer_.tick();
      const Pair pair = queue.front();
      const bool owed = pair % 2 == 1;
      if (owed && trap_[pair / 2] != kNoTrap) {
        for (Pair at = pair; at != start; at = parent[at]) {
          run_.push_back({static_cast<StateIndex>(at / 2), kUnfair});
        }
        std::reverse(run_.begin() + 1, run_.end());
        return true;
      }
      for (const StateIndex target : graph_.targets(static_cast<StateIndex>(pair / 2))) {
        const Pair next = enter(target, owed);
        if (parent[next] != kUnseen) continue;
        parent[next] = pair;
        queue.push_back(next);
      }
    }
    return false;
  }

  // Only an action that is possible at the loop's start can be possible throughout. For each, the
  // loop takes it or passes a state where it is not.
  Path close_loop(const StateSet& states) {
    const std::size_t start = run_.size() - 1;
    const StateIndex entry = run_[start].target;
    for (const Label label : graph_.labels(entry)) {
      const auto excuses = [&](Edge edge) {
        return edge.label == label || !possible(edge.target, label);
      };
      const auto loop = std::span(run_).subspan(start + 1);
      if (label != kUnfair && std::none_of(loop.begin(), loop.end(), excuses)) walk_until(excuses);
    }
    if (run_.back().target != entry) walk_until([&](Edge edge) { return edge.target == entry; });

    Path path{.loop_start = start};
    for (const auto [target, label] : run_) {
      path.states.push_back(states.copy(target));
      path.moves.push_back(graph_.name_of(label));
    }
    return path;
  }

 private:
  // Higher values of trap_ number the fair components.
  static constexpr StateIndex kNoTrap = 0;
  static constexpr StateIndex kStuck = 1;

  [[nodiscard]] bool possible(StateIndex state, Label label) const {
    const auto labels = graph_.labels(state);
    return std::find(labels.begin(), labels.end(), label) != labels.end();
  }

  [[nodiscard]] bool can_stop(StateIndex state) const {
    return all(graph_.labels(state), [](Label label) { return label == kUnfair; });
  }

  template <class Visit>
  void for_edges_within_trap(StateIndex state, const Visit& visit) const {
    const auto targets = graph_.targets(state);
    for (std::size_t i = 0; i < targets.size(); ++i) {
      if (trap_[targets[i]] == trap_[state]) visit(Edge{targets[i], graph_.labels(state)[i]});
    }
  }

  bool is_fair(const std::vector<StateIndex>& component) {
    const auto first_labels = graph_.labels(component.front());
    std::vector<Label> neglected(first_labels.begin(), first_labels.end());
    std::erase(neglected, kUnfair);
    std::sort(neglected.begin(), neglected.end());
    neglected.erase(std::unique(neglected.begin(), neglected.end()), neglected.end());
    for (const StateIndex state : component) {
      if (neglected.empty()) break;
      pacer_.tick();
      std::erase_if(neglected, [&](Label label) { return !possible(state, label); });
      for_edges_within_trap(state, [&](Edge edge) { std::erase(neglected, edge.label); });
    }
    return neglected.empty();
  }

  // Extends the run, within its component, by a shortest walk that ends with such an edge.
  template <class Test>
  void walk_until(const Test& test) {
    const StateIndex from = run_.back().target;
    budget_.require(graph_.size() * (sizeof(Edge) + sizeof(StateIndex)));
    std::vector<Edge> way_back(graph_.size(), {kNoState});
    way_back[from].target = from;
    for (std::deque<StateIndex> queue{from};; queue.pop_front()) {
      pacer_.tick();

      const StateIndex state = queue.front();
      std::optional<Edge> last;
      for_edges_within_trap(state, [&](Edge edge) {
        if (!last && test(edge)) last = edge;
        if (way_back[edge.target].target != kNoState) return;
        way_back[edge.target] = {state, edge.label};
        queue.push_back(edge.target);
      });
      if (!last) continue;
      std::vector<Edge> walk{*last};
      for (StateIndex at = state; at != from; at = way_back[at].target) {
        walk.push_back({at, way_back[at].label});
      }
      run_.insert(run_.end(), walk.rbegin(), walk.rend());
      return;
    }
  }

  const StateGraph& graph_;
  std::size_t property_;
  const Budget& budget_;
  Pacer pacer_;
  std::vector<StateIndex> trap_;
  std::vector<Edge> run_{{StateGraph::kInitial, kUnfair}};
};

}  // namespace

std::optional<Path> find_lasso(const StateGraph& graph, const StateSet& states,
                               std::size_t property, const Budget& budget) {
  LassoFinder finder(graph, property, budget);
  if (!finder.find_traps() || !finder.find_stem()) return std::nullopt;
  return finder.close_loop(states);
}

}  // namespace tsafe
