// Times, as histories write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "traces/value.h"

namespace tsafe {

// Times of different kinds cannot be compared: a number has no unit, and a local time no zone.
enum class TimeKind : std::uint8_t { None, Number, Zoned, Local };

const char* name_of(TimeKind kind);

// In nanoseconds, if those fit 64 bits.
std::optional<std::int64_t> iso_time_from(std::string text, TimeKind* kind = nullptr);

// A number as it is, or an ISO 8601 string as nanoseconds. `kind` is set, and must not have been
// another. Throws InputError.
Value time_from(Value value, ValuePool& values, TimeKind& kind);

}  // namespace tsafe
