#include "traces/history.h"

#include <fmt/format.h>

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

}  // namespace tsafe
