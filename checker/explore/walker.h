// Takes single steps of the unreduced model, for all that follows one run instead of every run.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "checker/explore/instance.h"

namespace tsafe {

// One step of a run, enough to take it again from the same state.
struct Turn {
  Move move;
  int call;  // Among the steps whose guards hold.
  std::vector<int> choices;
};
using Run = std::vector<Turn>;

class Walker {
 public:
  using Visit = std::function<void(const Turn&, const State& next)>;

  explicit Walker(const Blueprint& blueprint)
      : instance_({blueprint.type, blueprint.settings, kUnreduced}) {}

  Instance& instance() { return instance_; }
  [[nodiscard]] const Declarations& model() const { return instance_.declarations(); }

  // Visits the successors that the guide lets through. `visit` must not run the model.
  void successors(const State& state, const Stepper::Guide& guide, const Visit& visit);
  State take(const State& state, const Turn& turn, const Visit& visit = {});
  // From the initial one on.
  std::vector<State> states_of(const Run& run);

  // The first of these properties that fails in the state.
  std::optional<int> failing(std::span<const int> properties, const State& state);
  [[nodiscard]] std::vector<int> invariants() const;

 private:
  Instance instance_;
  State next_;
};

}  // namespace tsafe
