// What the reads of each key reveal, before any order of transactions is chosen: who read whose
// version, as much of the order of versions as lists show, and the reads that nothing can explain.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "checker/history/transactions/transactions.h"

namespace tsafe::txn {

// A transaction's last write of a key. Version 0 is the initial one, which nobody wrote.
struct Version {
  TxnId writer = kNone;
  std::uint32_t step = kNone;
};

// Of what others wrote.
struct Read {
  TxnId reader;
  std::uint32_t step;
  std::uint32_t version;  // None, if repeated values leave that open.
  std::uint32_t own;      // The reader's own version of the key, or none.
};

struct KeyVersions {
  std::vector<Version> versions;
  std::vector<Read> reads;        // By version.
  std::uint32_t ordered = 1;      // This many versions are in their true order, before all others.
  std::uint32_t longest = kNone;  // The read that shows most of a list, as a step.
  TxnId longest_reader = kNone;
  bool repeats = false;  // Some value that was read has several writers.
};

struct Flaw {
  // Those before Incompatible are wrong even if uncommitted writes may be read.
  enum Kind {
    Garbage,        // Nobody wrote the value.
    Future,         // Only the reader did, later.
    OwnWrite,       // It misses its transaction's own write.
    Duplicate,      // A list holds the value more often than it was appended.
    Incompatible,   // Neither of two lists starts with the other.
    Scrambled,      // A list has one transaction's appends out of order, or lacks the first.
    Interleaved,    // A list has another's append between two of one transaction.
    Aborted,        // Its writer failed.
    Intermediate,   // Its writer wrote the key again.
    NonRepeatable,  // It differs from an earlier read of its transaction.
    LostUpdate,     // Two transactions read one version, and both wrote the key.
    kKinds
  };

  Kind kind;
  TxnId reader;
  std::uint32_t step;
  Value value;          // Of a list, the element in question.
  TxnId other = kNone;  // The writer; or the other reader.
  TxnId third = kNone;

  [[nodiscard]] bool breaks(Isolation isolation) const {
    return isolation >= (kind == LostUpdate      ? Isolation::Snapshot
                         : kind == NonRepeatable ? Isolation::Atomic
                         : kind >= Aborted       ? Isolation::Committed
                                                 : Isolation::Uncommitted);
  }
};

struct Versions {
  std::vector<KeyVersions> keys;
  std::vector<Flaw> flaws;  // The first of each kind.
  bool repeats = false;
};

Versions versions_of(const Transactions& txns, const Budget& budget);

// A list as it was read, without the initial elements.
inline std::span<const Value> appended_in(const Transactions& txns, const Step& read) {
  const std::span<const Value> items = read.value.items();
  return items.subspan(std::min(items.size(), txns.keys[read.key].initial.items().size()));
}

}  // namespace tsafe::txn
