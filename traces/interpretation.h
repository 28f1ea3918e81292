#pragma once

#include <optional>
#include <string>

#include "traces/history.h"

namespace tsafe {

enum class StampUse { IfGiven, Ignore, Require };

// What a history means, beyond what its file says.
struct Interpretation {
  std::string workload;  // Empty to infer it.
  std::string initial;   // JSON. Empty for null.
  bool independent = false;
  std::optional<Order> order;
  std::optional<double> clock_slack;
  std::string consistency;  // A level, or "all". Empty for the strongest that the history allows.
  StampUse timestamps = StampUse::IfGiven;
  std::string total;  // Of a bank. Empty for that of the first read.
};

// Throws InputError.
Order order_named(const std::string& name);

}  // namespace tsafe
