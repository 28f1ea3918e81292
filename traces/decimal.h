// Numbers that compare and add exactly: timestamps and balances.
#pragma once

#include <optional>
#include <string>

#include "traces/value.h"

namespace tsafe {

// In units of 10^-18, which leaves room for any 64-bit integer.
using Decimal = __int128;

// Of a number, or a string that spells one. Nothing if it is neither, or is out of range.
std::optional<Decimal> decimal_from(Value value);
// The same; or an ISO 8601 time, or a hybrid clock's [physical, logical].
std::optional<Decimal> timestamp_from(Value value);

std::string to_string(Decimal number);

}  // namespace tsafe
