#include "checker/history/transactions/half_applied.h"

#include <absl/container/flat_hash_map.h>

namespace tsafe::txn {

std::uint32_t line_showing_half(const Transactions& txns, const Operation& writer, Value key) {
  const TxnId id = &writer - txns.history->operations.data();
  absl::flat_hash_map<KeyId, Value> written;
  for (const Step& step : txns.steps_of(id)) {
    if (step.writes_last) written[step.key] = step.value;
  }
  std::uint32_t line = 0;
  Instant applied = txns[id].ret;
  Instant last_missed = 0;
  for (TxnId txn = 0; txn < txns.size(); ++txn) {
    for (const Step& step : txns.steps_of(txn)) {
      const auto write = written.find(step.key);
      if (txn == id || write == written.end()) continue;
      const bool missing = txns.keys[step.key].name == key;
      // A register's value may have been replaced before anyone read it.
      if (step.writes && missing && !txns.lists && txns[txn].ret > txns[id].call) return 0;
      if (step.writes) continue;
      const bool shown =
          txns.lists ? any(step.value.items(), [&](Value item) { return item == write->second; })
                     : step.value == write->second;
      if (missing && shown) return 0;
      if (missing) last_missed = std::max(last_missed, txns[txn].call);
      if (shown) applied = std::min(applied, txns[txn].ret);
      if (shown && line == 0) line = txns[txn].operation->ret.line;
    }
  }
  return txns.knows == Precedence::RealTime && applied < last_missed ? line : 0;
}

}  // namespace tsafe::txn
