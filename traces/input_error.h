#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace tsafe {

// No verdict is possible because the request or its input is wrong. The message gives the remedy.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// "unknown bug 'x'; choose from a, b"
[[noreturn]] void reject_name(const std::string& what, const std::string& name,
                              const std::vector<std::string>& choices);
void require_known(const std::string& what, const std::string& name,
                   const std::vector<std::string>& choices);

template <class Named>
std::vector<std::string> names_of(const Named& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) {
    if constexpr (requires { item->name; }) {
      names.emplace_back(item->name);
    } else {
      names.emplace_back(item.name);
    }
  }
  return names;
}

}  // namespace tsafe
