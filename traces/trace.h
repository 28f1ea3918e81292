// A run of a protocol, as plain data.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace tsafe {

struct Change {
  std::string variable;
  std::string before;
  std::string after;

  bool operator==(const Change&) const = default;
};

struct TraceStep {
  std::string actor;
  std::string action;
  std::string text;         // What the model says happened. May be empty.
  std::optional<int> time;  // True time, in models that have a clock.
  std::vector<Change> changes;

  bool operator==(const TraceStep&) const = default;
};

struct Trace {
  std::vector<TraceStep> steps;
  // Set for a run that goes on for ever: the steps from this one on repeat. When there are none,
  // the run is stuck in its last state.
  std::optional<std::size_t> loop_start;
  std::string explanation;

  bool operator==(const Trace&) const = default;
};

}  // namespace tsafe
