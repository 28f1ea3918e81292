#include "checker/explore/event_match.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>

namespace tsafe {

EventMatcher::EventMatcher(Instance& instance, const std::vector<TraceStep>& events, bool complete)
    : events_(events) {
  const Declarations& model = instance.declarations();
  const auto is_ranked = [&](const Variable& variable) {
    return variable.domain.time && !model.time_in_ticks;
  };
  std::map<std::string_view, const Variable*> variables;
  std::map<const Variable*, long long> times;
  State unranked(instance.width());
  for (const Variable& variable : model.variables) {
    variables[variable.name] = &variable;
    if (complete && is_ranked(variable)) times[&variable] = 0;
    if (complete && !is_ranked(variable)) variable.field.set(unranked.data(), variable.field.mask);
  }
  for (const TraceStep& event : events) {
    Expectation& expected = expected_.emplace_back(Expectation{.unchanged = unranked});
    if (!complete) times.clear();
    for (const Change& change : event.changes) {
      const auto found = variables.find(change.variable);
      const auto reject = [&](const char* why) {
        throw InputError(fmt::format("event {}: {:?} {}", expected_.size(), change.variable, why));
      };
      if (found == variables.end())
        reject("is no variable of this model; `explore --changes` shows their names");
      const Variable* const variable = found->second;
      variable->field.set(expected.unchanged.data(), 0);
      if (!is_ranked(*variable)) {
        expected.values.emplace_back(variable, change.after);
      } else if (!absl::SimpleAtoi(change.after, &times[variable]) || times[variable] < 0) {
        reject("is a timestamp, which must be a whole number from 0 up");
      }
    }
    for (const auto& [variable, time] : times) expected.times.emplace_back(time, variable);
    std::sort(expected.times.begin(), expected.times.end());
  }
}

bool EventMatcher::names(std::size_t event, const Move& move) const {
  return events_[event].action == move.action && events_[event].actor == move.actor.name();
}

bool EventMatcher::fits(std::size_t event, const State& before, const State& after) const {
  const auto& [values, times, unchanged] = expected_[event];
  for (std::size_t i = 0; i < after.size(); ++i) {
    if (((before[i] ^ after[i]) & unchanged[i]) != 0) return false;
  }
  std::pair<long long, std::uint32_t> last;  // The origin is 0.
  for (const auto& [time, variable] : times) {
    const std::pair next(time, variable->field.get(after.data()));
    if ((next.first <=> last.first) != (next.second <=> last.second)) return false;
    last = next;
  }
  return all(values, [&](const auto& value) {
    return value.first->domain.show(value.first->field.get(after.data())) == value.second;
  });
}

}  // namespace tsafe
