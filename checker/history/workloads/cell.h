// The fast path for anything that holds one value, which operations require and replace.
#pragma once

#include <functional>
#include <memory>

#include "checker/history/workload.h"

namespace tsafe {

struct Access {
  Value needs;           // Absent if any value will do.
  Value gives;           // Absent if the value stays.
  bool differs = false;  // It needs any value but that one.

  [[nodiscard]] bool apply(Value& value) const;  // An absent value stands for any.
  [[nodiscard]] bool observes() const { return gives.absent() || gives == needs; }
  [[nodiscard]] bool fed_by(const Access& source) const {
    return !source.observes() && !needs.absent() && (differs || source.gives == needs);
  }
};

// A compare-and-set that returns false has seen that the value differs.
Access compare_and_set(Value expected, Value replacement, const Operation& operation);

// Whether the reply leaves no doubt if a compare-and-set has succeeded.
bool has_clear_reply(const Operation& operation);
std::string fault_in_cas(const Operation& operation);

std::unique_ptr<Object> cell_object(const Problem& problem, Value initial,
                                    const std::function<Access(TaskId)>& access_of);

// Only for plain reads, and writes of values that all differ.
std::optional<Decision> decide_by_zones(const Problem& problem, Value initial,
                                        const std::function<Access(TaskId)>& access_of);

}  // namespace tsafe
