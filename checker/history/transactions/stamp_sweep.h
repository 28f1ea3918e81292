// Holds a database to its own timestamps, by sorting and sweeping. Like proof.h, it shares no code
// with the search.
#pragma once

#include <optional>
#include <vector>

#include "checker/history/transactions/store.h"

namespace tsafe::txn {

// When a writer committed, if the history does not say so. Slot 2i + 1 is the timestamp of rank i,
// and slot 2i lies just below it, where writers are in the order in which they are listed.
struct Placement {
  TxnId txn;
  std::uint32_t slot;
};

constexpr std::uint32_t slot_of(Stamp stamp) { return 2 * stamp + 1; }

struct StampFlaw {
  enum class Kind { Misplaced, Tie, Read, Order };

  Kind kind;
  TxnId txn;
  // Tie: the other writer. Read: the newest writer that it should see, if any. Order: the writer
  // that finished before it began.
  TxnId other = kNone;
  const Step* step = nullptr;
};

class StampSweep {
 public:
  // Writers of unknown outcome that are not placed have aborted.
  StampSweep(const Transactions& txns, const Level& level, const std::vector<Placement>& placed);

  [[nodiscard]] std::optional<StampFlaw> flaw() const { return flaw_among(false); }
  // One that no placement could mend.
  [[nodiscard]] std::optional<StampFlaw> certain_flaw() const { return flaw_among(true); }

  // Those that committed, by timestamp. Empty if that does not order them all.
  [[nodiscard]] std::vector<TxnId> order(Isolation isolation) const;

 private:
  [[nodiscard]] std::optional<StampFlaw> flaw_among(bool certain) const;
  [[nodiscard]] std::optional<StampFlaw> flaw_in_order() const;
  // Its reads show what commits before this. Aborted, if they are not held to a timestamp.
  [[nodiscard]] Time snapshot_of(TxnId id, const Step* read) const;

  const Transactions& txns_;
  Level level_;
  TxnId misplaced_ = kNone;
  std::vector<Time> times_;
  std::vector<TxnId> writers_;  // By time.
  std::optional<Store> store_;
};

}  // namespace tsafe::txn
