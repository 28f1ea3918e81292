#include "checker/history/transactions/store.h"

#include <atomic>
#include <numeric>

#include "checker/history/transactions/in_parallel.h"

namespace tsafe::txn {

Store::Store(const Transactions& txns, std::span<const TxnId> commits,
             const std::vector<Time>& times)
    : txns_(txns), starts_(txns.keys.size() + 2) {
  for (const TxnId txn : commits) {
    for (const Step& step : txns.steps_of(txn)) starts_[step.key + 2] += step.writes ? 1 : 0;
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  values_.resize(starts_.back());
  writers_.resize(starts_.back());
  times_.resize(starts_.back());
  for (const TxnId txn : commits) {
    for (const Step& step : txns.steps_of(txn)) {
      if (!step.writes) continue;
      const std::uint32_t at = starts_[step.key + 1]++;
      values_[at] = step.value;
      writers_[at] = txn;
      times_[at] = times[txn];
    }
  }
}

bool Store::yields(const Step& read, std::size_t count) const {
  const Value initial = txns_.keys[read.key].initial;
  const std::span<const Value> written = values(read.key);
  if (count > written.size()) return false;
  if (!txns_.lists) return read.value == (count == 0 ? initial : written[count - 1]);
  const std::span<const Value> items = read.value.items();
  const std::span<const Value> start = initial.items();
  return items.size() == start.size() + count &&
         std::equal(start.begin(), start.end(), items.begin()) &&
         std::equal(items.begin() + std::ssize(start), items.end(), written.begin());
}

bool Store::yields(const Step& read, Time snapshot, Time commit) const {
  if (read.own == 0) return yields(read, before(read.key, snapshot));
  const std::size_t others = before(read.key, commit);
  return yields(read, others + read.own) && (!txns_.lists || before(read.key, snapshot) == others);
}

TxnId first_where(const Transactions& txns, const std::function<bool(TxnId)>& test) {
  std::atomic<TxnId> found = kNone;
  in_parallel(txns.size(), txns.size(), [&](TxnId begin, TxnId end) {
    for (TxnId txn = begin; txn < end && txn < found; ++txn) {
      if (!test(txn)) continue;
      for (TxnId least = found; txn < least && !found.compare_exchange_weak(least, txn);) {
      }
    }
  });
  return found;
}

}  // namespace tsafe::txn
