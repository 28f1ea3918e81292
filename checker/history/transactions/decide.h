// Decides one level, or the timestamps, for one history.
#pragma once

#include <optional>
#include <vector>

#include "checker/history/transactions/choices.h"
#include "checker/history/transactions/proof.h"
#include "checker/history/transactions/stamp_sweep.h"

namespace tsafe::txn {

// Why one transaction comes before another.
struct Dependency {
  TxnId from;
  TxnId to;
  KeyId key;
  Relation relation;
  std::vector<Edge> sighting;  // If hidden: how the reader came to see `from`.
};

struct Finding {
  Verdict verdict = Verdict::Unknown;
  Proof proof;
  std::vector<Placement> placements;

  std::vector<Flaw> flaws;
  std::optional<StampFlaw> stamp_flaw;
  std::vector<std::vector<TxnId>> cores;  // Each is likely to fail by itself.
  std::vector<TxnId> knotted;
  std::vector<Dependency> cycle;  // If the history alone gives one.
};

struct Attempt {
  Effort effort;
  const Budget& budget;
  std::span<const TxnId> hint;  // May be empty.
};

// Any effort decides it, but for one case at read-uncommitted: where lists show dirty reads of a
// value that a committed transaction appended too.
Finding decide(const Transactions& txns, const Versions& versions, const Level& level,
               const Attempt& attempt);

// Whether the timestamps hold, as far as this level asks.
Finding decide_stamps(const Transactions& txns, const Level& level, const Attempt& attempt);

// The versions as they are if transactions commit at these places.
Versions settled(const Transactions& txns, Versions versions,
                 const std::function<std::uint32_t(TxnId)>& place);

}  // namespace tsafe::txn
