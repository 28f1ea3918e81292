// Tells a transaction that is half applied for good from one that a reader caught halfway.
#pragma once

#include "checker/history/transactions/transactions.h"

namespace tsafe::txn {

// The line of a read that shows one of the writer's writes, if none ever shows its write of this
// key, although the key was read later. Otherwise zero.
std::uint32_t line_showing_half(const Transactions& txns, const Operation& writer, Value key);

}  // namespace tsafe::txn
