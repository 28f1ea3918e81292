// What a database would hold if transactions committed at given times: every key's writes, oldest
// first. The verifiers look reads up in it. No search uses it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "checker/history/transactions/transactions.h"

namespace tsafe::txn {

using Time = std::uint64_t;
inline constexpr Time kAborted = ~Time{0};

class Store {
 public:
  // `commits` is in order of `times`, which is by transaction.
  Store(const Transactions& txns, std::span<const TxnId> commits, const std::vector<Time>& times);

  [[nodiscard]] std::span<const Value> values(KeyId key) const { return of(values_, key); }
  [[nodiscard]] std::span<const TxnId> writers(KeyId key) const { return of(writers_, key); }
  [[nodiscard]] std::span<const Time> times(KeyId key) const { return of(times_, key); }

  // How many of the key's writes commit before this time.
  [[nodiscard]] std::size_t before(KeyId key, Time time) const {
    const std::span<const Time> all = times(key);
    return std::lower_bound(all.begin(), all.end(), time) - all.begin();
  }
  // Whether the transaction, which commits at this time, writes the key.
  [[nodiscard]] bool has(KeyId key, TxnId txn, Time time) const {
    const std::size_t at = before(key, time);
    return at < writers(key).size() && writers(key)[at] == txn;
  }
  // Whether the read returns what the first `count` writes leave.
  [[nodiscard]] bool yields(const Step& read, std::size_t count) const;
  // Whether the read is right for a transaction that takes its snapshot just before `snapshot`, and
  // commits at `commit`.
  [[nodiscard]] bool yields(const Step& read, Time snapshot, Time commit) const;

 private:
  template <class T>
  [[nodiscard]] std::span<const T> of(const std::vector<T>& items, KeyId key) const {
    return {items.data() + starts_[key], items.data() + starts_[key + 1]};
  }

  const Transactions& txns_;
  std::vector<std::uint32_t> starts_;
  std::vector<Value> values_;
  std::vector<TxnId> writers_;
  std::vector<Time> times_;
};

// The first transaction for which the test holds, or none. It runs on all threads.
TxnId first_where(const Transactions& txns, const std::function<bool(TxnId)>& test);

}  // namespace tsafe::txn
