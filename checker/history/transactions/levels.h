// Isolation levels, as data. The five without an order of precedence are Adya's (1999), and
// read-atomic and causal are Biswas and Enea's (2019).
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "traces/input_error.h"

namespace tsafe::txn {

// What a transaction may see of the others. Each promises more than the one before.
enum class Isolation { Uncommitted, Committed, Atomic, Causal, Snapshot, Serial };

// Which transactions must have committed before another begins.
enum class Precedence { None, Session, RealTime };

struct Level {
  std::string_view name;
  Isolation isolation;
  Precedence precedence;

  [[nodiscard]] constexpr bool implies(const Level& other) const {
    return isolation >= other.isolation && precedence >= other.precedence;
  }
};

// None implies a later one, except that Adya's repeatable read differs from serializable only in
// predicate reads, which these workloads lack.
inline constexpr std::array<Level, 11> kLevels{{
    {"read-uncommitted", Isolation::Uncommitted, Precedence::None},
    {"read-committed", Isolation::Committed, Precedence::None},
    {"read-atomic", Isolation::Atomic, Precedence::Session},
    {"causal", Isolation::Causal, Precedence::Session},
    {"snapshot-isolation", Isolation::Snapshot, Precedence::None},
    {"repeatable-read", Isolation::Serial, Precedence::None},
    {"serializable", Isolation::Serial, Precedence::None},
    {"strong-session-snapshot-isolation", Isolation::Snapshot, Precedence::Session},
    {"strong-session-serializable", Isolation::Serial, Precedence::Session},
    {"strong-snapshot-isolation", Isolation::Snapshot, Precedence::RealTime},
    {"strict-serializable", Isolation::Serial, Precedence::RealTime},
}};

inline constexpr std::string_view kAllLevels = "all";

// Throws InputError.
inline Level level_named(const std::string& name) {
  for (const Level& level : kLevels) {
    if (level.name == name) return level;
  }
  reject_name("level", name, names_of(kLevels));
}

// It has no name if users cannot ask for it.
constexpr Level level_with(Isolation isolation, Precedence precedence) {
  Level found{"", isolation, precedence};
  for (const Level& level : kLevels) {
    if (level.isolation == isolation && level.precedence == precedence) found = level;
  }
  return found;
}

}  // namespace tsafe::txn
