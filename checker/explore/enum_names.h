// The names of an enum's values, read from the compiler, so that a model writes them only once.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

namespace tsafe::detail {

inline constexpr std::size_t kMostEnumerators = 64;

// GCC and Clang both end the signature with "Value = Phase::Working]", or with "(Phase)7]" for a
// number that has no name.
template <auto Value>
constexpr const char* signature() {
  return __PRETTY_FUNCTION__;
}

constexpr std::string_view enumerator_in(std::string_view signature) {
  signature.remove_suffix(1);
  const std::string_view name = signature.substr(signature.find_last_of(": )") + 1);
  return name.front() >= '0' && name.front() <= '9' ? std::string_view() : name;
}

template <class Enum>
inline constexpr auto kEnumerators = []<std::size_t... Values>(std::index_sequence<Values...>) {
  return std::array{enumerator_in(signature<static_cast<Enum>(Values)>())...};
}
(std::make_index_sequence<kMostEnumerators>());

// Values count up from zero without gaps.
template <class Enum>
inline constexpr std::size_t kEnumSize = std::find(kEnumerators<Enum>.begin(),
                                                   kEnumerators<Enum>.end(), std::string_view()) -
                                         kEnumerators<Enum>.begin();

// "PreCommitted" becomes "pre-committed".
std::string hyphenated(std::string_view enumerator);

}  // namespace tsafe::detail
