// Values in words, for printing states and telling counterexamples.
#pragma once

#include <initializer_list>
#include <string>
#include <type_traits>
#include <vector>

#include "checker/explore/enum_names.h"
#include "checker/explore/stepper.h"
#include "checker/ids.h"

namespace tsafe {

// "x, y and z", or "nothing".
std::string listed(const std::vector<std::string>& items);

// Replaces each {} in turn.
std::string filled(const char* pattern, std::initializer_list<std::string> values);

// The number that stands for a timestamp in the counterexample being told.
int concrete(Time time);

template <class T>
std::string shown(const T& value) {
  if constexpr (requires { value.get(); }) {
    return shown(value.get());
  } else if constexpr (std::is_same_v<T, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::is_integral_v<T>) {
    return std::to_string(value);
  } else if constexpr (std::is_enum_v<T>) {
    return detail::hyphenated(detail::kEnumerators<T>.at(static_cast<std::size_t>(value)));
  } else if constexpr (std::is_same_v<T, Time>) {
    return std::to_string(concrete(value));
  } else if constexpr (AnyId<T>) {
    return T::kind.name(raw_index(value));
  } else if constexpr (requires { value.name(); }) {
    return value.name();
  } else if constexpr (std::is_convertible_v<T, std::string>) {
    return value;
  } else {
    std::vector<std::string> items;
    for (const auto& item : value) items.push_back(shown(item));
    return listed(items);
  }
}

template <class... Values>
std::string sentence(const char* pattern, const Values&... values) {
  return filled(pattern, {shown(values)...});
}

}  // namespace tsafe
