// Shared and exclusive locks on keys.
#pragma once

#include "checker/explore/model.h"

namespace tsafe {

using Key = Id<"key", Naming::Letters>;
using Keys = Subset<Key>;

struct LockRequest {
  Keys shared;
  Keys exclusive;
};

template <class Txn>
class LockTable {
 public:
  LockTable(All<Txn> transactions, All<Key> keys) : held_("locks", transactions, keys) {}

  [[nodiscard]] LockRequest held_by(Txn txn) const {
    return {held_[txn].shared, held_[txn].exclusive};
  }
  [[nodiscard]] bool holds_any(Txn txn) const {
    return !held_[txn].shared.empty() || !held_[txn].exclusive.empty();
  }
  [[nodiscard]] bool holds(Txn txn, LockRequest locks) const {
    const LockRequest held = held_by(txn);
    return (locks.shared - held.shared).empty() && (locks.exclusive - held.exclusive).empty();
  }

  [[nodiscard]] bool blocks(Txn holder, LockRequest request) const {
    const LockRequest held = held_by(holder);
    return held.exclusive.meets(request.shared | request.exclusive) ||
           held.shared.meets(request.exclusive);
  }
  [[nodiscard]] bool free_for(Txn txn, LockRequest request) const {
    return !any(held_.ids(), [&](Txn other) { return other != txn && blocks(other, request); });
  }

  void take(Txn txn, LockRequest locks) {
    held_[txn].shared |= locks.shared;
    held_[txn].exclusive |= locks.exclusive;
  }
  void release(Txn txn) {
    held_[txn].shared = Keys();
    held_[txn].exclusive = Keys();
  }

 private:
  struct Held {
    explicit Held(All<Key> keys) : shared("shared", keys), exclusive("exclusive", keys) {}

    SetVar<Key> shared;
    SetVar<Key> exclusive;
  };

  Array<Txn, Held> held_;
};

}  // namespace tsafe
