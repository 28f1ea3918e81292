// Transfers between accounts: every read shows the same total, and no balance is negative.
#pragma once

#include <optional>

#include "checker/history/judgement.h"
#include "traces/decimal.h"

namespace tsafe::txn {

bool looks_like_bank(const History& history);

// Without a total, that of the first read counts. Throws InputError.
Judgement check_bank(const History& history, std::optional<Decimal> total, const Budget& budget);

}  // namespace tsafe::txn
