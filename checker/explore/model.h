// Everything that a model needs. docs/writing-models.md is the guide.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "checker/explore/options.h"
#include "checker/explore/variables.h"
#include "checker/ids.h"

namespace tsafe {

// The constructor declares options, variables and properties. Each thread has its own instance,
// and all that changes in it must be a variable.
class Model {
 public:
  Model() = default;
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;
  virtual ~Model() = default;

  // Calls step() or may() for everything that could happen next.
  virtual void steps() = 0;
};

struct ModelType {
  std::string name;
  std::string summary;
  std::function<std::unique_ptr<Model>()> make;
};

template <class M>
ModelType model_type(const char* name, const char* summary) {
  return {name, summary, [] { return std::make_unique<M>(); }};
}

// Steps.

namespace detail {

template <class Effect>
[[gnu::always_inline]] inline void run_step(ActionName action, Actor actor, bool fair, bool guard,
                                            const Effect& effect) {
  Stepper& stepper = *running;
  Stepper::Tally& tally = stepper.tally(action);
  if (!guard) return;
  do {
    effect();
  } while (stepper.finish(tally, actor, fair));
}

}  // namespace detail

// Something that `actor` can do whenever `guard` holds, and does in the end if it stays possible.
template <class Effect>
[[gnu::always_inline]] inline void step(ActionName action, Actor actor, bool guard,
                                        const Effect& effect) {
  detail::run_step(action, actor, true, guard, effect);
}

// The same for something that need never happen, such as a fault.
template <class Effect>
[[gnu::always_inline]] inline void may(ActionName action, Actor actor, bool guard,
                                       const Effect& effect) {
  detail::run_step(action, actor, false, guard, effect);
}

// Inside an effect. The search follows every alternative of a choice.

inline int choose(int alternatives) { return running->choose(alternatives); }

template <class I>
I choose(All<I> ids) {
  return I(choose(ids.size()));
}

template <class I>
Subset<I> choose_nonempty_subset(All<I> ids) {
  return Subset<I>::from_bits(1 + choose(static_cast<int>(Subset<I>(ids).bits())));
}

// Any timestamp between the bounds, old or new.
inline Time choose_time(Time from, Time until = Time::never()) {
  return running->choose_time(from, until);
}

// Unless the condition holds, these alternatives make no step. The effect still runs to its end.
inline void require(bool condition) {
  if (!condition) running->discard();
}

// Unless the condition holds, the step is possible but need never happen.
inline void fair_if(bool condition) {
  if (!condition) running->make_unfair();
}

// Random runs take this step less often than others, as suits a time-out. A search is not affected.
inline void seldom() { running->make_seldom(); }

// Telling a counterexample. None of this costs anything during the search.

inline bool narrating() { return running->narration != nullptr; }

namespace detail {

template <class... Values>
[[gnu::cold, gnu::noinline]] void narrate(const char* pattern, const Values&... values) {
  running->narration->notes.clauses.push_back(sentence(pattern, values...));
}

[[gnu::cold]] void note_received(const Cell& message, const char* label);
[[gnu::cold]] void note_told(Actor actor, const char* label);

}  // namespace detail

// Only while narrating.
[[gnu::cold]] void draw(Span span);

// Adds a clause to the description of the running step.
template <class... Values>
void say(const char* pattern, const Values&... values) {
  if (narrating()) detail::narrate(pattern, values...);
}

// For diagrams. The step takes in the message that this variable holds: an arrow leads from the
// step that last changed it. Its label is by default the variable's name.
inline void receives(const Cell& message, const char* label = "") {
  if (narrating()) detail::note_received(message, label);
}

// A message that arrives at once.
inline void tells(Actor actor, const char* label) {
  if (narrating()) detail::note_told(actor, label);
}

// Marks a timestamp against true time.
template <class... Values>
void marks(Time time, const char* pattern, const Values&... values) {
  if (narrating() && running->narration->has_clock)
    draw({"timestamp", concrete(time), concrete(time), sentence(pattern, values...)});
}

// What a property returns when it fails, with the reason.
template <class... Values>
bool broken(const char* pattern, const Values&... values) {
  say(pattern, values...);
  return false;
}

// For such a reason: "time 4" or "step 4", when the condition first held in the run.
std::string when(const std::function<bool()>& condition);

// The true time of the step being told.
inline int true_time() { return running->narration->true_time; }

// Properties. One whose `applies` is false is documented, but not judged.

void always(const char* name, const char* meaning, std::function<bool()> holds);
void reachable(const char* name, const char* meaning, bool applies, std::function<bool()> holds);
void eventually(const char* name, const char* meaning, std::function<bool()> goal);
void leads_to(const char* name, const char* meaning, std::function<bool()> trigger,
              std::function<bool()> goal);

// From every state, so a goal that was met and lost must be met again.
inline void always_eventually(const char* name, const char* meaning, std::function<bool()> goal) {
  leads_to(
      name, meaning, [] { return true; }, std::move(goal));
}

// A `reachable` property about a step, which spares the state a variable that records it.
class Milestone {
 public:
  Milestone(const char* name, const char* meaning, bool applies);
  void reach() const { running->reach(property_); }

 private:
  int property_;
};

// Further declarations.

// After each step, `reset` may clear values that no step or property will ever read, so that
// states which differ only in them count as one. Counterexamples are replayed without it.
void forget(std::function<void()> reset);

// For --history-out. The client begins by a step of its own.
inline void client(Actor actor, std::function<Stage()> stage,
                   std::function<ClientRecord()> record) {
  declaring().clients.push_back({actor, std::move(stage), std::move(record)});
}

// How many distinct timestamps a state can hold, besides the origin. It saves bits; needing more
// is an error.
void timestamps_at_most(int count);

// Makes timestamps plain integers up to `last`. The search is then bounded, and says why.
void timestamps_in_ticks(int last, const std::string& bound);

// True time lies just after this variable. Counterexamples then show it.
void true_time_follows(const Var<Time>& passed);

}  // namespace tsafe
