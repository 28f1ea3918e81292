// Makes a workload of a sequential specification: a struct with these static members.
// docs/checking.md has an example.
//
//   State                               copyable, and ordered by <
//   kName, kFunctions                   the workload's name, and those of its operations
//   State initial(Value)                from --initial, or null
//   bool apply(State&, const Operation&)
//       False if the operation cannot give its output here. For one that is not known(), there is
//       no output to compare: suppose that it took effect.
//
// These are optional:
//
//   std::string fault_in(const Operation&)    refuses malformed input
//   std::string fault_in_initial(Value)       says what --initial must be instead
//   bool observes(const Operation&)           it never changes the state
//   bool overwrites(const Operation&)         it is always legal, and replaces the state
//   bool rules_out(const State&, const Operation&)   it can never become legal from here
//   State anything()                          a state that stands for all, until operations reveal
//   it std::string describe(const State&)
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "checker/history/workload.h"

namespace tsafe {
namespace detail {

template <class Spec>
bool observes(const Operation& operation) {
  if constexpr (requires { &Spec::observes; }) return Spec::observes(operation);
  return false;
}

template <class Spec>
class SpecifiedObject : public Object {
 public:
  // Without `hints`, only the definition and `observes` are used.
  SpecifiedObject(const Problem& problem, bool hints) : problem_(problem), hints_(hints) {}

  State initial() override {
    if constexpr (requires { &Spec::anything; }) {
      if (problem_.starts_anywhere) return number_of(Spec::anything());
    }
    return number_of(Spec::initial(problem_.initial));
  }

  State step(State state, TaskId task) override {
    const Operation& operation = *problem_[task].operation;
    scratch_ = *states_[state];
    if (!Spec::apply(scratch_, operation)) return kIllegal;
    return observes<Spec>(operation) && !problem_.starts_anywhere ? state : number_of(scratch_);
  }

  Effect effect(TaskId task) override {
    if (observes<Spec>(*problem_[task].operation))
      return problem_[task].known() ? Effect::Observes : Effect::Idle;
    if constexpr (requires { &Spec::overwrites; }) {
      if (hints_ && Spec::overwrites(*problem_[task].operation)) return Effect::Overwrites;
    }
    return Effect::Updates;
  }

  void consider(const Situation& situation) override { waiting_ = situation.waiting; }

  bool dooms([[maybe_unused]] TaskId task, State /*before*/,
             [[maybe_unused]] State after) override {
    if constexpr (requires { &Spec::rules_out; }) {
      return hints_ && any(waiting_, [&](TaskId other) {
               return other != task && !problem_[other].optional &&
                      Spec::rules_out(*states_[after], *problem_[other].operation);
             });
    }
    return false;
  }

  std::string describe([[maybe_unused]] State state) override {
    if constexpr (requires { &Spec::describe; }) return Spec::describe(*states_[state]);
    return {};
  }

 private:
  State number_of(const typename Spec::State& state) {
    const auto [entry, added] = numbers_.try_emplace(state, states_.size());
    if (added) states_.push_back(&entry->first);
    return entry->second;
  }

  const Problem& problem_;
  bool hints_;
  std::map<typename Spec::State, State> numbers_;
  std::vector<const typename Spec::State*> states_;
  typename Spec::State scratch_ = Spec::initial(problem_.initial);
  std::span<const TaskId> waiting_;
};

}  // namespace detail

template <class Spec>
class Specified : public Workload {
 public:
  Specified() : Workload(Spec::kName, {Spec::kFunctions.begin(), Spec::kFunctions.end()}) {}

  [[nodiscard]] std::string fault_in([[maybe_unused]] const Operation& operation) const override {
    if constexpr (requires { &Spec::fault_in; }) return Spec::fault_in(operation);
    return {};
  }

  [[nodiscard]] std::string fault_in_initial([[maybe_unused]] Value initial) const override {
    if constexpr (requires { &Spec::fault_in_initial; }) return Spec::fault_in_initial(initial);
    return {};
  }

  [[nodiscard]] std::size_t replay(std::span<const Operation* const> operations,
                                   Value initial) const override {
    typename Spec::State state = Spec::initial(initial);
    std::size_t legal = 0;
    while (legal < operations.size() && Spec::apply(state, *operations[legal])) ++legal;
    return legal;
  }

  [[nodiscard]] std::unique_ptr<Object> plain_object(const Problem& problem) const override {
    return std::make_unique<detail::SpecifiedObject<Spec>>(problem, false);
  }
  [[nodiscard]] std::unique_ptr<Object> fast_object(const Problem& problem) const override {
    return std::make_unique<detail::SpecifiedObject<Spec>>(problem, true);
  }
  [[nodiscard]] bool observes(const Operation& operation) const override {
    return detail::observes<Spec>(operation);
  }
  [[nodiscard]] bool can_start_anywhere() const override {
    return requires { &Spec::anything; };
  }
};

}  // namespace tsafe
