// Whether a step of the model is the one that a trace or a log tells of.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "checker/explore/instance.h"
#include "traces/trace.h"

namespace tsafe {

class EventMatcher {
 public:
  // In a `complete` trace, each step lists all that it changes. Throws InputError.
  EventMatcher(Instance& instance, const std::vector<TraceStep>& events, bool complete);

  [[nodiscard]] bool names(std::size_t event, const Move& move) const;
  // Timestamps need only be in the same order as the event's numbers.
  [[nodiscard]] bool fits(std::size_t event, const State& before, const State& after) const;

 private:
  struct Expectation {
    std::vector<std::pair<const Variable*, std::string>> values;
    std::vector<std::pair<long long, const Variable*>> times;  // In order.
    State unchanged;
  };

  const std::vector<TraceStep>& events_;
  std::vector<Expectation> expected_;
};

}  // namespace tsafe
