#include "checker/explore/text.h"

#include <fmt/args.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>

#include "checker/explore/model_error.h"

namespace tsafe {

std::string IdKind::short_name(int index) const {
  if (index < 0) return "nobody";
  if (naming != Naming::Letters) return std::to_string(index + (naming == Naming::FromOne ? 1 : 0));
  const std::string_view letters = "xyzuvwabcdefghij";
  return index < std::ssize(letters) ? std::string(1, letters[index]) : fmt::format("k{}", index);
}

std::string IdKind::name(int index) const {
  if (index < 0 || naming == Naming::Letters) return short_name(index);
  return fmt::format("{} {}", noun, short_name(index));
}

std::string detail::hyphenated(std::string_view enumerator) {
  std::string words;
  for (const unsigned char c : enumerator) {
    if (std::isupper(c) != 0 && !words.empty()) words += '-';
    words += static_cast<char>(std::tolower(c));
  }
  return words;
}

std::string listed(const std::vector<std::string>& items) {
  if (items.size() <= 1) return items.empty() ? "nothing" : items[0];
  return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

std::string filled(const char* pattern, std::initializer_list<std::string> values) {
  fmt::dynamic_format_arg_store<fmt::format_context> arguments;
  for (const std::string& value : values) arguments.push_back(value);
  try {
    return fmt::vformat(pattern, arguments);
  } catch (const fmt::format_error& error) {
    throw ModelError(fmt::format("cannot fill in \"{}\": {}", pattern, error.what()));
  }
}

int concrete(Time time) {
  const Narration* const narration = running->narration;
  const bool known = narration != nullptr && time.code() < std::ssize(narration->concrete_times);
  return known ? narration->concrete_times[time.code()] : time.code();
}

}  // namespace tsafe
