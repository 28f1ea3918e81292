#include "traces/history.h"

#include <fmt/format.h>

#include <algorithm>

#include "traces/input_error.h"

namespace tsafe {

std::string History::place(std::uint32_t line) const {
  const auto after = parts.lower_bound(line);
  if (after == parts.begin()) return fmt::format("{}:{}", name, line);
  return fmt::format("{}:{}", std::prev(after)->second, line - std::prev(after)->first);
}

void History::reject(std::uint32_t line, const std::string& message) const {
  throw InputError(fmt::format("{}: {}", place(line), message));
}

History History::excerpt(std::span<const Operation* const> some) const {
  History part{.name = name,
               .format = format,
               .parts = parts,
               .values = values,
               .processes = processes,
               .functions = functions,
               .order = order,
               .timed = timed};
  for (const Operation* const operation : some) {
    const Timestamps given = timestamps_of(*operation);
    if (!given.read.is_null() || !given.commit.is_null())
      part.timestamps.emplace_back(part.operations.size(), given);
    part.operations.push_back(*operation);
  }
  return part;
}

const Operation* History::called_at(std::uint32_t event) const {
  const auto found = std::partition_point(operations.begin(), operations.end(),
                                          [&](const Operation& o) { return o.call.event < event; });
  return found != operations.end() && found->call.event == event ? &*found : nullptr;
}

Timestamps History::timestamps_of(const Operation& operation) const {
  const std::uint32_t number = &operation - operations.data();
  const auto found = std::partition_point(timestamps.begin(), timestamps.end(),
                                          [&](const auto& entry) { return entry.first < number; });
  return found != timestamps.end() && found->first == number ? found->second : Timestamps();
}

}  // namespace tsafe
