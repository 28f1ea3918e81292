// GoogleTest matchers. A failure shows the whole report, with its counterexample.
//
//   EXPECT_THAT(tsafe::explored<LeaseLock>({"--clients", "3"}), tsafe::Holds());
//   EXPECT_THAT("history.jsonl", tsafe::IsLinearizable());
#pragma once

#include <gmock/gmock.h>

#include <filesystem>

#include "cli/public/main.h"

namespace tsafe {

namespace cli {

inline void PrintTo(const Ending& ending, std::ostream* out) { *out << "\n" << ending.report; }

}  // namespace cli

// Those of the command line.
using Arguments = std::vector<std::string>;

namespace detail {

template <class... Parts>
cli::Ending ending_of(Arguments command, const Arguments& more) {
  command.insert(command.end(), more.begin(), more.end());
  return cli::ending_of(command, catalogue_of<Parts...>());
}

// Whatever is not decided fails, under Not() too.
inline bool is_ok(const cli::Ending& ending) {
  if (ending.verdict == Verdict::Unknown)
    ADD_FAILURE() << "tsafe reached no verdict:\n" << ending.report;
  return ending.verdict == Verdict::Ok;
}

}  // namespace detail

// Without a type, the first argument names a built-in model.
template <class... M>
cli::Ending explored(const Arguments& options = {}) {
  return detail::ending_of<M...>({"explore"}, options);
}
template <class... M>
cli::Ending simulated(const Arguments& options = {}) {
  return detail::ending_of<M...>({"simulate"}, options);
}
template <class... M>
cli::Ending replayed(const std::filesystem::path& log, const Arguments& options = {}) {
  return detail::ending_of<M...>({"replay", log}, options);
}
template <class... Specification>
cli::Ending checked(const std::filesystem::path& history, const Arguments& options = {}) {
  return detail::ending_of<Specification...>({"check", history}, options);
}

// These two match what the functions above return.
MATCHER(Holds, "") { return detail::is_ok(arg); }
MATCHER_P(Violates, property, "") {
  if (!arg.violated.contains(property) && !arg.held.contains(property))
    ADD_FAILURE() << "tsafe has not decided '" << property << "':\n" << arg.report;
  return arg.violated.contains(property);
}

MATCHER_P(PassesCheck, check, negation ? "fails tsafe's check" : "passes tsafe's check") {
  const cli::Ending ending = check(arg);
  *result_listener << "\n" << ending.report;
  return detail::is_ok(ending);
}

// These two match the path of a history.
template <class... Specification>
auto IsLinearizable(const Arguments& options = {}) {
  return PassesCheck([=](const std::filesystem::path& history) {
    return checked<Specification...>(history, options);
  });
}
inline auto MeetsLevel(const std::string& level, Arguments options = {}) {
  options.insert(options.end(), {"--consistency", level});
  return IsLinearizable(options);
}

}  // namespace tsafe
