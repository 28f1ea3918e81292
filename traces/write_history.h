// Writes a history in our own format: JSON Lines with Jepsen's field names.
#pragma once

#include <cstdint>
#include <ostream>
#include <span>

#include "traces/history.h"

namespace tsafe {

// Writes these operations, and every fault if `with_faults`, so that the file implies this order.
void write_history(const History& history, std::span<const std::uint32_t> operations, Order order,
                   bool with_faults, std::ostream& out);

}  // namespace tsafe
