// A part of a history that holds at every level at which the whole does. So if the part fails, the
// whole does.
#pragma once

#include <span>

#include "checker/history/transactions/transactions.h"

namespace tsafe::txn {

// What may show that a read did not see a transaction. A part that relies on it is `cut_by_time`,
// and says nothing about levels that ignore that kind of time.
enum class Alibi { None, RealTime, Stamps };

// Keeps these transactions, which are in order, and every key but `dropped`. A register's read goes
// if it may have seen a transaction that is left out. Lists lose the elements that those appended.
Transactions project(const Transactions& txns, std::span<const TxnId> kept,
                     Alibi alibi = Alibi::None, KeyId dropped = kNone);

// The transactions as a history of their own.
History history_of(const Transactions& txns);

}  // namespace tsafe::txn
