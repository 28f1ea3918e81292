// One thread's copy of a model, ready to run on packed states.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "checker/explore/layout.h"
#include "checker/explore/model.h"
#include "checker/explore/symmetry.h"

namespace tsafe {

// Ways to let one state stand for several.
struct Reductions {
  bool symmetry = true;
  bool forgetting = true;
};

inline constexpr Reductions kUnreduced{false, false};

// Everything that it takes to make an instance.
struct Blueprint {
  ModelType type;
  Settings settings;
  Reductions reductions;
};

class Instance {
 public:
  // Throws InputError for settings that the model does not accept.
  explicit Instance(const Blueprint& blueprint);

  [[nodiscard]] const Declarations& declarations() const { return declarations_; }
  [[nodiscard]] std::size_t width() const { return layout_.width; }
  [[nodiscard]] std::size_t bits() const { return layout_.bits; }
  [[nodiscard]] bool uses_symmetry() const { return uses_symmetry_; }
  [[nodiscard]] bool forgets() const { return forgets_; }
  Stepper& stepper() { return stepper_; }

  // As the model declares it, before any reduction.
  [[nodiscard]] State initial_state() const;

  // Makes the model's variables show this state, which must outlive their use.
  void load(const Word* state) {
    running = &stepper_;
    stepper_.load(state);
  }

  // Adds to the stepper's successors. Symmetry is left to canonicalise().
  void expand(const Word* state) {
    load(state);
    model_->steps();
  }
  void canonicalise(std::span<Word> states);

  // The same two in one, for code that is not hot.
  std::vector<State> successors(const State& state);
  // The state that stands for this one under the reductions in force.
  State representative(State state);
  bool holds(const std::function<bool()>& test, const State& state);

  // Each variable's value in words, in the order of declaration.
  std::vector<std::string> values(const State& state);

 private:
  std::unique_ptr<Model> construct(const Blueprint& blueprint);

  Declarations declarations_;
  Stepper stepper_;
  std::unique_ptr<Model> model_;
  Layout layout_;
  Symmetry symmetry_;
  bool uses_symmetry_;
  bool forgets_;
};

}  // namespace tsafe
