// Queues and stacks need no search when no value is inserted twice.
#pragma once

#include <optional>
#include <vector>

#include "checker/history/workload.h"

namespace tsafe {

enum CollectionFunction { Insert, Remove };

// One value's way through the collection.
struct Item {
  TaskId insert;
  TaskId remove = kNoTask;  // None for an orphan, which stays unless an unknown removal takes it.
};

struct Items {
  std::vector<Item> items;      // By the insertion's call. Without unknown ones that nobody saw.
  std::vector<TaskId> empties;  // Removals that found nothing.
  std::vector<TaskId> unknown_removals;
  TaskId impossible = kNoTask;  // A removal of what was not inserted by then, or is gone.
};

// Nothing if a value is inserted twice, or if the collection does not start empty.
std::optional<Items> items_of(const Problem& problem);

Decision monitor_queue(const Problem& problem, const Items& items, bool ordered);
// With unknown removals it may fail to decide.
std::optional<Decision> monitor_stack(const Problem& problem, const Items& items,
                                      const Budget& budget);

}  // namespace tsafe
