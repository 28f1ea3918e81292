#pragma once

#include <optional>
#include <string>

#include "traces/history.h"

namespace tsafe {

// What a history means, beyond what its file says.
struct Interpretation {
  std::string workload;  // Empty to infer it.
  std::string initial;   // JSON. Empty for null.
  bool independent = false;
  std::optional<Order> order;
  double clock_slack = 0;
};

// Throws InputError.
Order order_named(const std::string& name);

}  // namespace tsafe
