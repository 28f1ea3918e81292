// A history made ready for checking: its workload and clock chosen, and its operations validated
// and split by key.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "checker/history/workload.h"
#include "traces/interpretation.h"

namespace tsafe {

using Workloads = std::vector<std::shared_ptr<const Workload>>;

// The operations on one key, in the file's order. Each key is an object of its own.
struct Part {
  Value key;
  Value initial;
  std::vector<const Operation*> operations;
};

struct Subject {
  // Rewrites the history's functions and keys. Throws InputError.
  Subject(History& history, const Interpretation& given, const Workloads& workloads);

  const History& history;
  Interpretation chosen;                     // With nothing left to infer.
  std::shared_ptr<const Workload> workload;  // Null if there are no operations to tell it from.
  Clock clock;
  std::vector<Part> parts;
};

}  // namespace tsafe
