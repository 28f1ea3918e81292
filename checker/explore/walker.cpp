#include "checker/explore/walker.h"

namespace tsafe {

void Walker::successors(const State& state, const Stepper::Guide& guide, const Visit& visit) {
  Stepper& stepper = instance_.stepper();
  stepper.abandon();
  stepper.follow(&guide);
  stepper.observe([&](const Move& move) {
    next_.assign(stepper.successors().begin(), stepper.successors().end());
    stepper.clear();
    visit({move, stepper.call(), stepper.choices()}, next_);
  });
  instance_.expand(state.data());
  stepper.require_unchanged();
}

State Walker::take(const State& state, const Turn& turn, const Visit& visit) {
  State taken;
  successors(state,
             {[&](const Move& /*move*/, int call) { return call == turn.call; },
              [&](std::size_t place, int alternatives) {
                return place < turn.choices.size() ? turn.choices[place] % alternatives : 0;
              }},
             [&](const Turn& again, const State& next) {
               taken = next;
               if (visit) visit(again, next);
             });
  if (taken.empty())
    model_error("a step cannot be taken again: all that changes must be a variable");
  return taken;
}

std::vector<State> Walker::states_of(const Run& run) {
  std::vector<State> states{instance_.initial_state()};
  for (const Turn& turn : run) states.push_back(take(states.back(), turn));
  return states;
}

std::optional<int> Walker::failing(std::span<const int> properties, const State& state) {
  instance_.load(state.data());
  for (const int number : properties) {
    if (!model().properties[number].test()) return number;
  }
  return {};
}

std::vector<int> Walker::invariants() const {
  std::vector<int> numbers = model().property_order();
  std::erase_if(
      numbers, [&](int number) { return model().properties[number].kind != PropertyKind::Always; });
  return numbers;
}

}  // namespace tsafe
