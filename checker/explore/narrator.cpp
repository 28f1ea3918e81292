#include "checker/explore/narrator.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>

namespace tsafe {

Narrator::Narrator(const Blueprint& blueprint, const Run& run)
    : walker_(blueprint), run_(run), states_{walker_.instance().initial_state()} {
  for (const Variable& variable : model().variables) {
    if (variable.cell == model().clock) clock_ = variable.field;
  }
  Stepper& stepper = walker_.instance().stepper();
  for (const Turn& turn : run) {
    std::vector<Timeline::Point> points;
    states_.push_back(walker_.take(states_.back(), turn, [&](const Turn&, const State&) {
      points = stepper.timeline.points();
    }));
    if (!in_ticks()) times_.add_step(points, clock_ ? passed(states_.size() - 1) : -1);
  }
  times_.assign_numbers();
  stepper.narration = &narration_;
  narration_.has_clock = clock_.has_value();
  narration_.since = [this](const std::function<bool()>& condition) { return since(condition); };
}

Trace Narrator::tell(std::optional<int> property) {
  Trace trace;
  for (std::size_t step = 0; step < run_.size(); ++step) trace.steps.push_back(tell_step(step));
  if (property) trace.explanation = explain(model().properties[*property]);
  return trace;
}

void Narrator::show(std::size_t steps) {
  if (!in_ticks()) narration_.concrete_times = times_.after(steps);
  walker_.instance().load(states_[steps].data());
}

TraceStep Narrator::tell_step(std::size_t step) {
  const Move& move = run_[step].move;
  TraceStep told{.actor = move.actor.name(), .action = move.action, .time = time_of(step)};
  if (!in_ticks()) narration_.concrete_times = times_.during(step);
  narration_.true_time = told.time.value_or(0);
  walker_.take(states_[step], run_[step], [&](const Turn&, const State&) {
    const Narration::Notes& notes = narration_.notes;
    told.text = fmt::to_string(fmt::join(notes.clauses, "; "));
    told.tells = notes.told;
    told.spans = notes.spans;
    for (const auto& [message, label] : notes.received) {
      if (const std::optional<Heard> heard = sending_of(*message, label, step))
        told.hears.push_back(*heard);
    }
  });

  // Renumbering changes the codes of timestamps that stay the same, and the other way round.
  std::vector<std::pair<const Variable*, std::string>> before;
  const auto code = [&](const Variable& variable, std::size_t steps) {
    return variable.field.get(states_[steps].data());
  };
  show(step);
  for (const Variable& variable : model().variables) {
    if (code(variable, step) != code(variable, step + 1) ||
        (variable.domain.time && code(variable, step) != 0))
      before.emplace_back(&variable, variable.domain.show(code(variable, step)));
  }
  show(step + 1);
  for (const auto& [variable, old] : before) {
    const std::string now = variable->domain.show(code(*variable, step + 1));
    if (now != old) told.changes.push_back({variable->name, old, now});
  }
  return told;
}

std::optional<Heard> Narrator::sending_of(const Cell& message, const std::string& label,
                                          std::size_t before) const {
  const Variable& variable = message.variable();
  std::string name = variable.name.substr(variable.name.rfind('.') + 1);
  name.erase(std::min(name.find('['), name.size()));
  for (std::size_t step = before; step-- > 0;) {
    if (variable.field.get(states_[step].data()) != variable.field.get(states_[step + 1].data()))
      return Heard{step, label.empty() ? name : label};
  }
  return {};
}

std::string Narrator::explain(const Property& property) {
  show(run_.size());
  narration_.notes.clauses.clear();
  if (property.test()) unsound_reduction();
  for (std::string& sentence : narration_.notes.clauses) {
    if (!sentence.empty()) sentence[0] = static_cast<char>(std::toupper(sentence[0]));
  }
  return fmt::to_string(fmt::join(narration_.notes.clauses, " "));
}

std::string Narrator::since(const std::function<bool()>& condition) {
  std::size_t steps = 0;
  while (steps < run_.size() && !walker_.instance().holds(condition, states_[steps])) ++steps;
  walker_.instance().load(states_.back().data());
  if (steps == 0) return "the start";
  if (!clock_) return fmt::format("step {}", steps);
  // Several steps can share a tick.
  return fmt::format(fmt::runtime(in_ticks() ? "time {} (step {})" : "time {}"),
                     time_of(steps - 1).value_or(0), steps);
}

int Narrator::passed(std::size_t steps) const {
  return static_cast<int>(clock_->get(states_[steps].data()));
}

std::optional<int> Narrator::time_of(std::size_t step) const {
  if (!clock_) return std::nullopt;
  return in_ticks() ? passed(step + 1) + 1 : times_.true_time(step);
}

}  // namespace tsafe
