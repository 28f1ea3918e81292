// Names an anomaly, and puts it into sentences.
#pragma once

#include "checker/history/judgement.h"
#include "checker/history/transactions/decide.h"

namespace tsafe::txn {

// `part` is a small part of `whole` that fails at this level: by a flaw of this kind, if given.
Anomaly tell_anomaly(const Transactions& part, const Transactions& whole, const Level& level,
                     std::optional<Flaw::Kind> kind);
// Or whose timestamps do.
Anomaly tell_stamp_anomaly(const Transactions& part, const Level& level);

}  // namespace tsafe::txn
