// Judges an order of transactions by the definition of a level. It shares no code with the search,
// and every "ok" passes through it.
#pragma once

#include <string>
#include <vector>

#include "checker/history/transactions/transactions.h"

namespace tsafe::txn {

struct Proof {
  Level level;
  // Those that committed, in order. Under snapshot isolation one may be listed twice: where it
  // takes its snapshot, and where it commits.
  std::vector<TxnId> order;
  // For registers at read-atomic and causal: by step, whom each read of another's write saw. None
  // stands for the initial value.
  std::vector<TxnId> sources;
};

// What is wrong with the proof, or nothing.
std::string flaw_in(const Proof& proof, const Transactions& txns, const Budget& budget);

}  // namespace tsafe::txn
