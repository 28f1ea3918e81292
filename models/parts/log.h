// A durable, ordered log of what transactions have done at one node or group.
#pragma once

#include "checker/explore/model.h"

namespace tsafe {

enum class Entry { None, Prepare, PreCommit, Commit, Abort };

constexpr bool is_outcome(Entry entry) { return entry == Entry::Commit || entry == Entry::Abort; }

template <class Txn>
struct Record {
  explicit Record(All<Txn> transactions) : txn("transaction", transactions) {}

  Var<Entry> entry{"entry"};
  Var<Txn> txn;
};

template <class Txn>
struct TimedRecord : Record<Txn> {
  using Record<Txn>::Record;

  Var<Time> time{"time"};
};

template <class Txn, class R = Record<Txn>>
class Log {
 public:
  Log(All<Txn> transactions, int records_each)
      : capacity_(records_each * transactions.size()),
        records_("log", All<int>(capacity_), transactions) {}

  [[nodiscard]] Range positions() const { return {0, capacity_}; }
  [[nodiscard]] int length() const { return length_; }
  const R& operator[](int position) const { return records_[position]; }
  R& operator[](int position) { return records_[position]; }

  R& append(Entry entry, Txn txn) {
    R& record = records_[length_];
    record.entry = entry;
    record.txn = txn;
    length_ += 1;
    return record;
  }

  void truncate(int length) {
    for (; length_ > length; length_ -= 1) records_[length_ - 1].reset();
  }

  // Of the transaction's last record among the first `prefix`, or -1.
  [[nodiscard]] int position_of(Txn txn, int prefix) const {
    while (--prefix >= 0 && records_[prefix].txn != txn) {
    }
    return prefix;
  }

  [[nodiscard]] Entry last_entry(Txn txn, int prefix) const {
    const int position = position_of(txn, prefix);
    return position < 0 ? Entry::None : records_[position].entry.get();
  }
  [[nodiscard]] Entry last_entry(Txn txn) const { return last_entry(txn, length_); }

 private:
  int capacity_;
  Array<int, Resettable<R>> records_;
  Var<int> length_{"log_length", positions()};
};

}  // namespace tsafe
