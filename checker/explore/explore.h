// The explorer's entry point: a model goes in, and a plain result comes out.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "checker/budget.h"
#include "checker/explore/checkpoint.h"
#include "checker/explore/walker.h"
#include "checker/progress.h"
#include "checker/verdict.h"
#include "traces/trace.h"

namespace tsafe {

struct ExploreOptions {
  std::vector<std::string> properties;  // Empty for all that apply.
  bool safety_only = false;
  bool keep_going = false;  // After a violation, until every property is decided.
  bool coarsening = true;   // Try the model's coarse form, if only safety is asked.
  bool compression = true;
  CheckpointOptions checkpoint;
  Transport* transport = nullptr;  // To the other ranks, which must make the same call.
};

struct PropertyResult : PropertyInfo {
  Verdict verdict = Verdict::Unknown;
  bool skipped = false;      // Not asked for, so it does not count towards the run's verdict.
  std::string reason;        // Why it is undecided.
  std::optional<int> depth;  // Of the first state that meets a `reachable` property.
  std::optional<Trace> trace;
  Run run;  // That the trace tells.
};

// What ran.
struct Setup {
  std::string model;
  std::vector<OptionInfo> options;
  std::vector<std::string> bugs;
};

Setup setup_of(const Blueprint& blueprint, const Declarations& model);

struct Exploration : Setup {
  Verdict verdict = Verdict::Unknown;
  std::vector<PropertyResult> properties;
  std::optional<Stop> stop;
  bool complete = false;  // Every reachable state was visited.
  std::string bound;      // Why the model covers only some runs, if so.
  bool symmetry = false;
  bool coarse = false;  // The counts are of the model's coarse form.

  std::uint64_t states = 0;
  std::uint64_t transitions = 0;
  std::uint64_t liveness_states = 0;  // Of the search without symmetry that liveness needs.
  int depth = 0;
  std::map<std::string, std::uint64_t> firings;  // By action.
  std::size_t ranks = 1;
  std::uint64_t exchanged_bytes = 0;
  double seconds = 0;

  [[nodiscard]] bool exhaustive() const { return complete && bound.empty(); }
};

// Throws what explore() would throw before it starts to search.
void validate(const Blueprint& blueprint, const ExploreOptions& options);

// Throws InputError for a bad request, and ModelError for a faulty model.
Exploration explore(const Blueprint& blueprint, const ExploreOptions& options, const Budget& budget,
                    Progress& progress);

}  // namespace tsafe
