// Finds a run of the model that explains a trace, or a log that leaves steps out.
#pragma once

#include <set>

#include "checker/explore/explore.h"
#include "traces/trace_file.h"

namespace tsafe {

struct Conformance : Setup {
  // A violation if no run explains the events, or only runs that violate a property.
  Verdict verdict = Verdict::Unknown;
  std::optional<Stop> stop;
  std::size_t explained = 0;  // How many of the events.
  Trace trace;                // A run that explains those.
  std::vector<bool> logged;   // For each of its steps.
  std::string violated;       // The property, if any.
  // At the first event that is not explained: the steps that could have come next.
  std::set<std::string> allowed;
  std::uint64_t states = 0;
};

// Those of these actions and actors that random runs of the model do not come to.
std::set<std::string> never_met(std::set<std::string> names, const Blueprint& blueprint,
                                const Budget& budget);

// Throws InputError.
Conformance conform(const ModelType& type, const TraceFile& file, const LoggedRun& logged,
                    const Budget& budget);

}  // namespace tsafe
