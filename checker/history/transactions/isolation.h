// Checks a history of transactions at one level, or at all.
#pragma once

#include "checker/history/judgement.h"
#include "checker/history/transactions/transactions.h"

namespace tsafe::txn {

// The verdict is that of `level`. With `every_level`, the others that the history supports are
// judged too.
Judgement check(const Transactions& txns, const Reading& reading, const Level& level,
                bool every_level, const Budget& budget);

// What is wrong with the evidence, or nothing.
std::string flaw_in(const Evidence& evidence, const Transactions& txns, const Level& level,
                    const Budget& budget);

}  // namespace tsafe::txn
