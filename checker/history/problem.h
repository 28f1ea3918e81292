// The operations on one object, with their real-time order.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "checker/ids.h"
#include "traces/history.h"

namespace tsafe {

using TaskId = std::uint32_t;
inline constexpr TaskId kNoTask = ~TaskId{0};

// Calls and returns are ranked, with no ties. A precedes B if A returns before B's call.
using Instant = std::uint32_t;
inline constexpr Instant kNever = ~Instant{0};

// An operation that succeeded, or whose outcome is unknown.
struct Task {
  const Operation* operation;
  Instant call;
  Instant ret;                // Never, if the outcome is unknown.
  TaskId previous = kNoTask;  // Of the same process, where the instants alone do not order the two.
  bool optional = false;      // It reaches past the edge of a window, so it may lie outside.

  [[nodiscard]] bool known() const { return ret != kNever; }
  const Operation* operator->() const { return operation; }
};

using TaskSet = std::vector<std::uint8_t>;  // A flag for each task.
using Linearization = std::vector<TaskId>;

struct Problem {
  std::vector<Task> tasks;  // By call.
  Value initial;

  // Two ways to relax it. What fails in spite of them fails without them.
  bool starts_anywhere = false;
  bool reuses_unknown = false;
  Instant begin = 0;  // If it starts anywhere: whatever returned before this is left out.

  [[nodiscard]] TaskId size() const { return static_cast<TaskId>(tasks.size()); }
  [[nodiscard]] All<TaskId> ids() const { return All<TaskId>(static_cast<int>(tasks.size())); }
  const Task& operator[](TaskId task) const { return tasks[task]; }

  [[nodiscard]] bool has_chains() const {
    return any(tasks, [](const Task& task) { return task.previous != kNoTask; });
  }
  [[nodiscard]] Problem restricted_to(const TaskSet& kept) const;
  [[nodiscard]] std::vector<TaskId> known_by_return() const;
};

// What a key starts as. An object gives each key its own value.
Value initial_for(Value key, Value initial);

// How a history's calls and returns are ordered.
struct Clock {
  Order order = Order::File;
  double slack = 0;  // Widens every interval at both ends.
};

// `operations` are in the order of their calls in the file. Those that failed are left out.
Problem problem_of(const History& history, const std::vector<const Operation*>& operations,
                   Clock clock, Value initial);

}  // namespace tsafe
