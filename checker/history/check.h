// The history checker's entry points.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "checker/budget.h"
#include "checker/history/decider.h"
#include "checker/history/subject.h"
#include "checker/progress.h"
#include "checker/verdict.h"

namespace tsafe {

// A few operations that no order reconciles. They fail as a history of their own.
struct Anomaly {
  static constexpr const char* kType = "not-linearizable";

  Value key;
  std::vector<const Operation*> operations;  // By call.
  const Operation* culprit = nullptr;
  std::string explanation;
  std::vector<std::string> hints;  // That the harness may be at fault.
};

struct Judgement {
  Verdict verdict = Verdict::Unknown;
  std::string reason;  // Why it is unknown, or what is wrong with a witness.
  std::optional<Stop> stop;
  std::size_t keys_linearizable = 0;
  std::size_t keys_violated = 0;
  std::vector<Anomaly> anomalies;      // For the first few violated keys.
  std::vector<std::uint32_t> witness;  // Each operation's call, as Moment::event. Key after key.
};

Judgement check(const Subject& subject, const Budget& budget, Progress& progress,
                Tuning tuning = {});

// A violation means only that the witness is wrong.
Judgement verify(const Subject& subject, const std::vector<std::uint32_t>& witness);

}  // namespace tsafe
