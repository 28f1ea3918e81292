// What checking a history gives.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "checker/budget.h"
#include "checker/verdict.h"
#include "traces/witness.h"

namespace tsafe {

inline constexpr const char* kLinearizability = "linearizability";
inline constexpr const char* kTimestamps = "timestamps";
inline constexpr const char* kBank = "bank";

// One edge of a cycle of transactions.
struct Link {
  std::size_t from;  // In Anomaly::operations.
  std::size_t to;
  std::string relation;
  Value key;
  std::string sentence;
};

// A few operations that no order reconciles.
struct Anomaly {
  std::string type;
  std::vector<std::string> also;  // Its other names.
  std::string breaks;             // The weakest check that it is known to fail.
  Value key;
  std::vector<const Operation*> operations;  // By call.
  std::vector<std::string> words;            // For each of them.
  bool numbered = false;                     // Sentences call them T1, T2 and so on.
  const Operation* culprit = nullptr;
  std::vector<Link> cycle;
  std::string explanation;         // A line for each sentence of a cycle.
  std::vector<std::string> hints;  // That the harness may be at fault.
  History minimal;                 // It fails by itself.
};

struct Check {
  std::string name;
  Verdict verdict = Verdict::Unknown;
  bool only_timestamps = false;  // The level would hold without them.
};

struct Judgement {
  Verdict verdict = Verdict::Unknown;
  std::string reason;  // Why it is unknown, or what is wrong with a witness.
  std::optional<Stop> stop;
  std::vector<Check> checks;
  std::vector<std::string> strongest;  // Of several levels, those that hold and no other implies.
  std::size_t keys_linearizable = 0;
  std::size_t keys_violated = 0;
  std::vector<Anomaly> anomalies;  // The first few.
  Evidence evidence;
};

}  // namespace tsafe
