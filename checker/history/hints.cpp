#include "checker/history/hints.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>

#include "traces/input_error.h"

namespace tsafe {

std::string failure_hint(const std::string& what, const std::string& where) {
  return fmt::format(
      "These operations would fit if the {} that failed {} had been recorded as info. Record fail "
      "only for what surely did not happen.",
      what, where);
}

std::string initial_hint(Value initial) {
  return fmt::format(
      "These operations would fit with --initial '{}'. Did the test start from that?",
      absl::StrReplaceAll(initial.brief(), {{"'", "'\\''"}}));
}

std::optional<std::string> slack_hint(const History& history,
                                      std::span<const Operation* const> operations, Clock clock,
                                      const std::function<bool(Clock)>& fits) {
  std::vector<long double> durations;
  for (const Operation* const operation : operations) {
    if (operation->known()) durations.push_back(time_of(operation->ret) - time_of(operation->call));
  }
  std::sort(durations.begin(), durations.end());
  if (!history.timed || durations.empty()) return {};
  const auto fits_with = [&](std::int64_t slack) {
    try {
      return fits({Order::Time, static_cast<double>(slack)});
    } catch (const InputError&) {
      return false;
    }
  };
  auto enough = static_cast<std::int64_t>(std::min(durations[durations.size() / 2], 1e18L));
  if (enough <= clock.slack || !fits_with(enough)) return {};
  for (std::int64_t too_little = 0; enough - too_little > 1 + enough / 100;) {
    const std::int64_t middle = too_little + (enough - too_little) / 2;
    (fits_with(middle) ? enough : too_little) = middle;
  }
  return fmt::format(
      "These operations would fit with --clock-slack {}. Were they stamped by several clocks?",
      enough);
}

}  // namespace tsafe
