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

// A message that an earlier step sent.
struct Heard {
  std::size_t step;
  std::string label;

  bool operator==(const Heard&) const = default;
};

// One that arrives at once.
struct Told {
  std::string actor;
  std::string label;

  bool operator==(const Told&) const = default;
};

// On the axis of true time: a "clock" interval, a "timestamp", or a "wait" for one to pass.
struct Span {
  std::string kind;
  int from;
  int to;
  std::string label;

  bool operator==(const Span&) const = default;
};

struct TraceStep {
  std::string actor;
  std::string action;
  std::string text;         // What the model says happened. May be empty.
  std::optional<int> time;  // True time, in models that have a clock.
  std::vector<Change> changes;
  std::vector<Heard> hears;
  std::vector<Told> tells;
  std::vector<Span> spans;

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
