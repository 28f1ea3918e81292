#include "checker/explore/options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "checker/explore/declarations.h"
#include "traces/input_error.h"

namespace tsafe {
namespace {

OptionInfo declare(const char* name, const char* meaning, const std::string& choices,
                   const std::string& fallback) {
  Declarations& model = declaring();
  const auto given = model.settings.options.find(name);
  const std::string& value = given == model.settings.options.end() ? fallback : given->second;
  return model.options.emplace_back(OptionInfo{name, meaning, choices, fallback, value});
}

[[noreturn]] void reject(const OptionInfo& option) {
  throw InputError(fmt::format("--{} cannot be '{}'; choose {}", option.name, option.value,
                               option.choices.empty() ? "true or false" : option.choices));
}

int number_in(const OptionInfo& option, Range range) {
  int number = 0;
  const char* const end = option.value.data() + option.value.size();
  const auto [stop, error] = std::from_chars(option.value.data(), end, number);
  if (error != std::errc() || stop != end || number < range.min || number > range.max) {
    reject(option);
  }
  return number;
}

}  // namespace

int option(const char* name, const char* meaning, int fallback, Range range) {
  const std::string choices =
      fmt::format(fmt::runtime(range.min == range.max ? "{}" : "{} to {}"), range.min, range.max);
  return number_in(declare(name, meaning, choices, std::to_string(fallback)), range);
}

std::string option(const char* name, const char* meaning, const std::vector<std::string>& words) {
  const OptionInfo info =
      declare(name, meaning, fmt::to_string(fmt::join(words, " or ")), words[0]);
  if (std::find(words.begin(), words.end(), info.value) == words.end()) reject(info);
  return info.value;
}

std::optional<int> option(const char* name, const char* meaning, const char* word, Range range) {
  const std::string choices = fmt::format("{}, or {} to {}", word, range.min, range.max);
  const OptionInfo info = declare(name, meaning, choices, word);
  return info.value == word ? std::nullopt : std::optional(number_in(info, range));
}

bool flag(const char* name, const char* meaning) {
  const OptionInfo info = declare(name, meaning, "", "false");
  if (info.value != "true" && info.value != "false") reject(info);
  return info.value == "true";
}

bool bug(const char* name, const char* meaning) {
  declaring().bugs.push_back({name, meaning});
  return declaring().settings.bugs.contains(name);
}

bool any_bug() { return !declaring().settings.bugs.empty(); }

bool coarsened() {
  declaring().has_coarse_form = true;
  return declaring().settings.coarse;
}

}  // namespace tsafe
