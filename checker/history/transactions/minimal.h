// Cuts a failing history down to the transactions and keys that it takes to fail.
#pragma once

#include <functional>
#include <vector>

#include "checker/history/transactions/projection.h"

namespace tsafe::txn {

// These, in order, with the transactions that show what they read and in what order they wrote.
std::vector<TxnId> with_support(const Transactions& txns, const std::vector<TxnId>& some);

// `txns` must fail, and `suspects` are a guess at why. Past a generous effort, or a limit, the
// result still fails but may not be minimal.
Transactions minimal(const Transactions& txns, const std::vector<TxnId>& suspects, Alibi alibi,
                     const std::function<bool(const Transactions&)>& fails, const Budget& budget);

}  // namespace tsafe::txn
