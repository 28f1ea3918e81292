#include "checker/history/transactions/minimal.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <numeric>
#include <optional>

#include "checker/halving.h"

namespace tsafe::txn {
namespace {

constexpr std::int64_t kLeastEffort = 3'000'000;  // In steps looked at.
constexpr std::int64_t kEffortPerTry = 100;

std::vector<TxnId> marked(const std::vector<bool>& marks) {
  std::vector<TxnId> txns;
  for (TxnId txn = 0; txn < marks.size(); ++txn) {
    if (marks[txn]) txns.push_back(txn);
  }
  return txns;
}

std::vector<TxnId> sharing_keys(const Transactions& txns, const std::vector<TxnId>& some) {
  std::vector<bool> keys(txns.keys.size());
  std::vector<bool> kept(txns.size());
  for (const TxnId txn : some) {
    kept[txn] = true;
    for (const Step& step : txns.steps_of(txn)) keys[step.key] = true;
  }
  for (TxnId txn = 0; txn < txns.size(); ++txn) {
    if (any(txns.steps_of(txn), [&](const Step& step) { return keys[step.key]; })) kept[txn] = true;
  }
  return marked(kept);
}

std::vector<TxnId> all_but(TxnId size, TxnId begin, TxnId end) {
  std::vector<TxnId> kept;
  for (TxnId txn = 0; txn < size; ++txn) {
    if (txn < begin || txn >= end) kept.push_back(txn);
  }
  return kept;
}

}  // namespace

std::vector<TxnId> with_support(const Transactions& txns, const std::vector<TxnId>& some) {
  std::vector<bool> kept(txns.size());
  std::vector<bool> keys(txns.keys.size());
  absl::flat_hash_set<std::pair<KeyId, Value>> values;
  for (const TxnId txn : some) {
    kept[txn] = true;
    for (const Step& step : txns.steps_of(txn)) {
      if (txns.lists ? !step.writes : step.writes) continue;
      keys[step.key] = true;
      values.emplace(step.key, step.value);
    }
  }
  absl::flat_hash_map<KeyId, std::pair<std::size_t, TxnId>> longest;
  for (TxnId txn = 0; txn < txns.size(); ++txn) {
    for (const Step& step : txns.steps_of(txn)) {
      if (!keys[step.key]) continue;
      if (step.writes && values.contains(std::pair(step.key, step.value))) kept[txn] = true;
      if (!step.writes && txns.lists)
        longest[step.key] = std::max(longest[step.key], {step.value.items().size(), txn});
    }
  }
  for (const auto& [key, read] : longest) kept[read.second] = true;
  return marked(kept);
}

Transactions minimal(const Transactions& txns, const std::vector<TxnId>& suspects, Alibi alibi,
                     const std::function<bool(const Transactions&)>& fails, const Budget& budget) {
  std::optional<Transactions> least;
  std::int64_t effort = kLeastEffort;
  const auto try_part = [&](const std::vector<TxnId>& kept, KeyId dropped = kNone) {
    Transactions part = project(least ? *least : txns, kept, alibi, dropped);
    effort -= kEffortPerTry + std::ssize(part.steps);
    if (!fails(part)) return false;
    least = std::move(part);
    return true;
  };
  const auto size = [&](std::size_t count) {
    budget.check();
    return effort > 0 ? count : 0;
  };
  stop_in([&] {
    if (!try_part(with_support(txns, suspects)) && !try_part(sharing_keys(txns, suspects)))
      least = txns;
    effort += 10 * std::ssize(least->steps);
    for (TxnId before = kNone; std::exchange(before, least->size()) > least->size();) {
      drop_by_halves(
          [&] { return size(least->size()); },
          [&](TxnId begin, TxnId end) { return try_part(all_but(least->size(), begin, end)); });
      for (KeyId key = least->keys.size(); size(key) > 0;) {
        try_part(all_but(least->size(), 0, 0), --key);
        key = std::min<KeyId>(key, least->keys.size());
      }
    }
  });
  if (least) return std::move(*least);
  return txns;
}

}  // namespace tsafe::txn
