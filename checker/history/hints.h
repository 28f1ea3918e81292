// Sentences that say how the harness, and not the system, may be at fault.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "checker/history/problem.h"

namespace tsafe {

// `what` names the operation, and `where` its return.
std::string failure_hint(const std::string& what, const std::string& where);
std::string initial_hint(Value initial);
// If the operations fit with a slack below the time that they typically take. `fits` may throw
// InputError, where the times contradict themselves by more than the slack.
std::optional<std::string> slack_hint(const History& history,
                                      std::span<const Operation* const> operations, Clock clock,
                                      const std::function<bool(Clock)>& fits);

}  // namespace tsafe
