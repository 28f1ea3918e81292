// The edges between the states of a finished search, at six bytes each.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "checker/explore/search.h"

namespace tsafe {

// Stands for an action of one actor, the unit of fairness.
using Label = std::uint16_t;
inline constexpr Label kUnfair = 0;

class StateGraph {
 public:
  static constexpr StateIndex kInitial = 0;

  // Expands every state once more, and evaluates the liveness properties with these numbers. The
  // search must be findable, and without symmetry.
  StateGraph(Team& team, const Search& search, const std::vector<int>& properties);

  // An index that no state has is a vertex without edges that meets every goal.
  [[nodiscard]] StateIndex size() const { return size_; }

  [[nodiscard]] const std::string& name_of(Label label) const { return label_names_[label]; }

  // In the order in which the model makes them. There are no self-loops.
  [[nodiscard]] std::span<const StateIndex> targets(StateIndex state) const {
    return edges_of(state, page_of(state).targets);
  }
  [[nodiscard]] std::span<const Label> labels(StateIndex state) const {
    return edges_of(state, page_of(state).labels);
  }

  // `property` counts along those given to the constructor.
  [[nodiscard]] bool misses_goal(StateIndex state, std::size_t property) const {
    return page_of(state).misses_goal[property][state % kPageStates];
  }
  [[nodiscard]] bool triggers(StateIndex state, std::size_t property) const {
    return page_of(state).triggers[property][state % kPageStates];
  }

 private:
  static constexpr StateIndex kPageStates = StateSet::kBlockStates;

  // Compressed sparse rows, in pieces that threads can fill independently.
  struct Page {
    StateIndex states = 0;
    std::array<std::uint32_t, kPageStates + 1> starts{};
    std::vector<StateIndex> targets;
    std::vector<Label> labels;
    std::vector<std::bitset<kPageStates>> misses_goal;
    std::vector<std::bitset<kPageStates>> triggers;
  };
  class Builder;

  [[nodiscard]] const Page& page_of(StateIndex state) const { return pages_[state / kPageStates]; }
  template <class T>
  [[nodiscard]] std::span<const T> edges_of(StateIndex state, const std::vector<T>& all) const {
    const std::uint32_t* const start = &page_of(state).starts[state % kPageStates];
    return {all.data() + start[0], all.data() + start[1]};
  }
  Label label_named(const std::string& name);

  StateIndex size_;
  std::vector<Page> pages_;
  std::mutex labels_mutex_;
  std::vector<std::string> label_names_{""};
};

}  // namespace tsafe
