#include "traces/import/times.h"

#include <absl/strings/numbers.h>
#include <absl/time/time.h>
#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <regex>

#include "traces/input_error.h"

namespace tsafe {

const char* name_of(TimeKind kind) {
  if (kind == TimeKind::Number) return "a number";
  return kind == TimeKind::Zoned ? "a date with a zone" : "a date without a zone";
}

std::optional<std::int64_t> iso_time_from(std::string text, TimeKind* kind) {
  std::replace(text.begin(), text.end(), ',', '.');
  for (const auto& [pattern, its_kind] : {std::pair("%Y-%m-%d%ET%H:%M:%E*S%Ez", TimeKind::Zoned),
                                          {"%Y-%m-%d %H:%M:%E*S%Ez", TimeKind::Zoned},
                                          {"%Y-%m-%d%ET%H:%M:%E*S", TimeKind::Local},
                                          {"%Y-%m-%d %H:%M:%E*S", TimeKind::Local}}) {
    absl::Time time;
    if (!absl::ParseTime(pattern, text, &time, nullptr)) continue;
    // The conversion saturates.
    const std::int64_t nanoseconds = absl::ToUnixNanos(time);
    using Limits = std::numeric_limits<std::int64_t>;
    if (nanoseconds == Limits::min() || nanoseconds == Limits::max()) return {};
    if (kind != nullptr) *kind = its_kind;
    return nanoseconds;
  }
  return {};
}

Value time_from(Value value, ValuePool& values, TimeKind& kind) {
  if (value.is_null()) return {};
  TimeKind found = TimeKind::Number;
  if (!value.is(Value::Kind::Integer) && !value.is(Value::Kind::Number)) {
    const std::string text(value.text());
    if (std::int64_t whole = 0; absl::SimpleAtoi(text, &whole)) {
      value = values.number(whole);
    } else if (const auto nanoseconds = iso_time_from(text, &found)) {
      value = values.number(*nanoseconds);
    } else if (static const std::regex decimal(R"(-?(0|[1-9]\d{0,19})\.\d{1,20})");
               std::regex_match(text, decimal)) {
      value = values.number_spelt(text);
    } else {
      throw InputError(
          fmt::format("the time {} is neither a number nor in ISO 8601, in the years 1678 to 2261",
                      value.brief()));
    }
  }
  if (kind != TimeKind::None && kind != found)
    throw InputError(fmt::format("one time here is {}, and one {}", name_of(kind), name_of(found)));
  kind = found;
  return value;
}

}  // namespace tsafe
