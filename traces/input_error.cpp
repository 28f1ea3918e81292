#include "traces/input_error.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace tsafe {

void reject_name(const std::string& what, const std::string& name,
                 const std::vector<std::string>& choices) {
  if (choices.empty()) throw InputError(fmt::format("unknown {} '{}'; there are none", what, name));
  throw InputError(
      fmt::format("unknown {} '{}'; choose from {}", what, name, fmt::join(choices, ", ")));
}

void require_known(const std::string& what, const std::string& name,
                   const std::vector<std::string>& choices) {
  if (std::find(choices.begin(), choices.end(), name) == choices.end())
    reject_name(what, name, choices);
}

}  // namespace tsafe
