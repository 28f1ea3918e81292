#include "traces/decimal.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "traces/import/times.h"

namespace tsafe {
namespace {

constexpr int kPlaces = 18;
constexpr Decimal kOne = 1'000'000'000'000'000'000;
constexpr Decimal kMost = (Decimal{1} << 64) * kOne;

std::optional<Decimal> parsed(const std::string& text) {
  const std::pair<std::string, std::string> sides =
      absl::StrSplit(text, absl::MaxSplits(absl::ByAnyChar("eE"), 1));
  std::pair<std::string, std::string> parts = absl::StrSplit(sides.first, absl::MaxSplits('.', 1));
  int exponent = 0;
  absl::int128 digits = 0;
  if ((!sides.second.empty() && !absl::SimpleAtoi(sides.second, &exponent)) || exponent > 400 ||
      exponent < -400 || !absl::SimpleAtoi(parts.first + parts.second, &digits))
    return {};
  auto number = static_cast<Decimal>(digits);
  const auto fits = [&](Decimal most) { return -most < number && number < most; };
  int shift = kPlaces + exponent - static_cast<int>(parts.second.size());
  for (; shift > 0 && fits(kMost / 10 + 1); --shift) number *= 10;
  for (; shift < 0; ++shift) number /= 10;
  return shift == 0 && fits(kMost) ? std::optional(number) : std::nullopt;
}

}  // namespace

std::optional<Decimal> decimal_from(Value value) {
  if (value.is(Value::Kind::Integer)) return value.as_integer() * kOne;
  return parsed(value.is(Value::Kind::Number) ? value.json() : std::string(value.text()));
}

std::optional<Decimal> timestamp_from(Value value) {
  if (value.is_pair()) {
    const std::optional<Decimal> physical = decimal_from(value[0]);
    const std::optional<Decimal> logical = decimal_from(value[1]);
    if (!physical || !logical || *logical < 0 || *logical >= kOne * kOne) return {};
    return *physical + *logical / kOne;
  }
  if (const std::optional<Decimal> number = decimal_from(value)) return number;
  const std::optional<std::int64_t> nanoseconds = iso_time_from(std::string(value.text()));
  return nanoseconds ? std::optional(*nanoseconds * kOne) : std::nullopt;
}

std::string to_string(Decimal number) {
  const Decimal size = number < 0 ? -number : number;
  std::string text = fmt::format("{}{}.{:018}", number < 0 ? "-" : "", size / kOne, size % kOne);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

}  // namespace tsafe
