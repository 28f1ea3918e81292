#include "checker/explore/replay.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "checker/explore/concrete_times.h"

namespace tsafe {
namespace {

// It takes two passes, because a timestamp's number depends on the steps that follow it.
class Replay {
 public:
  explicit Replay(const Blueprint& blueprint)
      : reduced_(blueprint),
        real_({blueprint.type, blueprint.settings, kUnreduced}),
        stepper_(real_.stepper()),
        states_{real_.initial_state()} {
    for (const Variable& variable : real_.declarations().variables) {
      if (variable.cell == real_.declarations().clock) clock_ = variable.field;
    }
  }

  void follow(const Path& path) {
    for (std::size_t i = 1; i < path.states.size(); ++i) {
      step_to(path.states[i], path.moves.empty() ? "" : path.moves[i]);
    }
    times_.assign_numbers();
  }

  Trace tell(int property) {
    stepper_.narration = &narration_;
    narration_.since = [&](const std::function<bool()>& condition) { return since(condition); };
    Trace trace;
    for (std::size_t step = 0; step < taken_.size(); ++step) trace.steps.push_back(tell_step(step));
    trace.explanation = explain(real_.declarations().properties[property]);
    return trace;
  }

 private:
  void step_to(const State& target, const std::string& label) {
    std::vector<std::string> labels;
    std::vector<std::vector<Timeline::Point>> points;
    stepper_.observe([&](const Move& move) {
      labels.push_back(label_of(move));
      points.push_back(stepper_.timeline.points());
    });
    const std::vector<State> successors = real_.successors(states_.back());
    for (std::size_t i = 0; i < successors.size(); ++i) {
      if (!label.empty() && labels[i] != label) continue;
      if (reduced_.representative(successors[i]) != target) continue;
      taken_.push_back(i);
      states_.push_back(successors[i]);
      if (in_ticks()) return;
      return times_.add_step(points[i], clock_ ? passed(taken_.size()) : -1);
    }
    unsound();
  }

  TraceStep tell_step(std::size_t step) {
    TraceStep told{.time = time_of(step)};
    if (!in_ticks()) narration_.concrete_times = times_.during(step);
    narration_.true_time = told.time.value_or(0);
    std::size_t successor = 0;
    stepper_.observe([&](const Move& move) {
      if (successor++ != taken_[step]) return;
      told.actor = move.actor.name();
      told.action = move.action;
      told.text = fmt::to_string(fmt::join(narration_.clauses, "; "));
    });
    real_.successors(states_[step]);

    const std::vector<std::string> before = values_after(step);
    const std::vector<std::string> after = values_after(step + 1);
    for (std::size_t i = 0; i < before.size(); ++i) {
      if (before[i] == after[i]) continue;
      told.changes.push_back({real_.declarations().variables[i].name, before[i], after[i]});
    }
    return told;
  }

  std::vector<std::string> values_after(std::size_t steps) {
    if (!in_ticks()) narration_.concrete_times = times_.after(steps);
    return real_.values(states_[steps]);
  }

  std::string explain(const Property& property) {
    if (!in_ticks()) narration_.concrete_times = times_.after(taken_.size());
    narration_.clauses.clear();
    if (real_.holds(property.test, states_.back())) unsound();
    for (std::string& sentence : narration_.clauses) {
      if (!sentence.empty()) sentence[0] = static_cast<char>(std::toupper(sentence[0]));
    }
    return fmt::to_string(fmt::join(narration_.clauses, " "));
  }

  std::string since(const std::function<bool()>& condition) {
    std::size_t steps = 0;
    while (steps < taken_.size() && !real_.holds(condition, states_[steps])) ++steps;
    real_.load(states_.back().data());
    if (steps == 0) return "the start";
    if (!clock_) return fmt::format("step {}", steps);
    // Several steps can share a tick.
    return fmt::format(fmt::runtime(in_ticks() ? "time {} (step {})" : "time {}"),
                       time_of(steps - 1).value_or(0), steps);
  }

  [[nodiscard]] bool in_ticks() const { return real_.declarations().time_in_ticks; }
  [[nodiscard]] int passed(std::size_t steps) const {
    return static_cast<int>(clock_->get(states_[steps].data()));
  }
  [[nodiscard]] std::optional<int> time_of(std::size_t step) const {
    if (!clock_) return std::nullopt;
    return in_ticks() ? passed(step + 1) + 1 : times_.true_time(step);
  }

  [[noreturn]] static void unsound() {
    model_error(
        "a counterexample does not replay on the unreduced model: it tells interchangeable nodes "
        "apart, or forgets a value that it reads later");
  }

  Instance reduced_;
  Instance real_;
  Stepper& stepper_;
  std::optional<Field> clock_;
  std::vector<State> states_;
  std::vector<std::size_t> taken_;  // Which successor each step leads to.
  ConcreteTimes times_;
  Narration narration_;
};

}  // namespace

std::string label_of(const Move& move) {
  return fmt::format("{}: {}", move.actor.name(), move.action);
}

Trace replay(const Blueprint& blueprint, const Path& path, int property) {
  Replay replay(blueprint);
  replay.follow(path);
  Trace trace = replay.tell(property);
  trace.loop_start = path.loop_start;
  return trace;
}

}  // namespace tsafe
