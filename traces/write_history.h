// Writes a history in our own format: JSON Lines with Jepsen's field names.
#pragma once

#include <ostream>

#include "traces/history.h"

namespace tsafe {

// So that the file implies this order.
void write_history(const History& history, Order order, std::ostream& out);

}  // namespace tsafe
