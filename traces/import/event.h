// What every format's records become.
#pragma once

#include <cstdint>

#include "traces/history.h"
#include "traces/import/times.h"

namespace tsafe {

struct Event {
  enum class Type : std::uint8_t {
    Invoke,
    Return,
    Whole,     // A call with its return.
    Fragment,  // One more step of a transaction; `key` says which.
    Fault,
    SessionOrder,  // The file has no clock.
    NextSession,   // Later operations without a process belong to a new one.
  };

  Type type = Type::Invoke;
  Outcome outcome = Outcome::Ok;
  TimeKind time_kind = TimeKind::None;
  std::uint32_t line = 0;
  Value process;
  Value function;
  Value value;
  Value key;
  Value time;
  Value index;
  Timestamps timestamps;
  Value output;  // These two are for a whole operation.
  Value return_time;
};

}  // namespace tsafe
