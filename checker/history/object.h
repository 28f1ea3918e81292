// A sequential specification as the search sees it: states are numbers, and operations are the
// tasks of one problem. Only initial() and step() are needed. The rest makes the search faster.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "checker/history/problem.h"

namespace tsafe {

enum class Effect : std::uint8_t {
  Updates,
  Observes,    // Never changes a state that is fully known.
  Overwrites,  // Is always legal, and its result does not depend on the state.
  Idle,        // Has an unknown outcome, and no use to any other task.
};

// A return that forces a decision.
struct Situation {
  std::span<const TaskId> waiting;  // Called and not linearized, by return.
  Instant instant;                  // Only tasks called before it can take part.
  bool with_unknown;                // Whether tasks of unknown outcome are on offer.
};

class Object {
 public:
  using State = std::uint64_t;
  static constexpr State kIllegal = ~State{0};

  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;

  // If the problem starts anywhere, this stands for every state.
  virtual State initial() = 0;
  // For a task of unknown outcome, supposes that it took effect.
  virtual State step(State state, TaskId task) = 0;

  virtual Effect effect(TaskId /*task*/) { return Effect::Updates; }
  // Unknown tasks of one kind are interchangeable. By default, those with the same function and
  // input.
  virtual std::optional<std::uint64_t> kind_of(TaskId /*task*/) { return std::nullopt; }
  // The one state for all that no task can observe, if there is such a state.
  virtual State unobserved() { return kIllegal; }

  // The next three are asked about the situation that was last given here.
  virtual void consider(const Situation& /*situation*/) {}
  // Whether this legal step leaves some other task impossible for good.
  virtual bool dooms(TaskId /*task*/, State /*before*/, State /*after*/) { return false; }
  // Whether it can help to linearize this task before its return forces that. With `for_first`,
  // only making the first waiting task legal counts as help.
  virtual bool worthwhile(TaskId /*task*/, State /*after*/, bool /*for_first*/) { return true; }
  // Narrows the unknown tasks to try, to one of each kind that might help. False to try them all.
  virtual bool shortlist(std::vector<TaskId>& /*unknown*/) { return false; }

  virtual std::string describe(State /*state*/) { return {}; }
};

}  // namespace tsafe
