#include "checker/history/transactions/projection.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <numeric>

namespace tsafe::txn {
namespace {

struct Interval {
  Instant begin = 0;
  Instant end = kNever;
};

class Projector {
 public:
  Projector(const Transactions& txns, std::span<const TxnId> kept, Alibi alibi)
      : txns_(txns), kept_(kept), alibi_(alibi), used_(txns.keys.size()), lost_(txns.keys.size()) {
    for (const TxnId txn : kept) {
      for (const Step& step : txns.steps_of(txn)) {
        used_[step.key] = true;
        if (alibi != Alibi::None && !txns.lists && step.writes_last && !txns[txn].failed())
          kept_writes_[step.key].emplace_back(txn, step.value);
      }
    }
    auto next = kept.begin();
    for (TxnId txn = 0; txn < txns.size(); ++txn) {
      if (next != kept.end() && *next == txn) {
        ++next;
        continue;
      }
      for (const Step& step : txns.steps_of(txn)) {
        if (!step.writes || !used_[step.key]) continue;
        lost_[step.key] = true;
        lost_writers_[{step.key, step.value}].push_back(txn);
      }
    }
  }

  Transactions run(KeyId dropped) {
    part_ = {txns_.history,      txns_.lists,  txns_.knows,
             txns_.has_sessions, txns_.stamps, txns_.cut_by_time};
    std::vector<KeyId> numbers(txns_.keys.size(), kNone);
    absl::flat_hash_map<std::uint32_t, TxnId> latest;
    for (const TxnId id : kept_) {
      Transaction txn = txns_[id];
      txn.begin = part_.steps.size();
      for (Step step : txns_.steps_of(id)) {
        if (step.key == dropped || (lost_[step.key] && !survives(id, step))) continue;
        if (numbers[step.key] == kNone) {
          numbers[step.key] = part_.keys.size();
          part_.keys.push_back(txns_.keys[step.key]);
        }
        step.key = numbers[step.key];
        part_.steps.push_back(step);
      }
      txn.end = part_.steps.size();
      TxnId& last = latest.try_emplace(txn.operation->process, kNone).first->second;
      if (txn.previous != kNone) txn.previous = last;
      if (txn.known()) last = part_.size();
      part_.all.push_back(txn);
    }
    part_.count_own_writes();
    return std::move(part_);
  }

 private:
  bool survives(TxnId txn, Step& step) {
    const auto lost = [&](Value value) {
      return lost_writers_.contains(std::pair(step.key, value));
    };
    if (!txns_.lists) return !step.reads_others() || !lost(step.value) || saw_no_lost(txn, step);
    if (step.writes) return !lost(step.value);
    const std::size_t initial = txns_.keys[step.key].initial.items().size();
    items_.clear();
    for (const Value item : step.value.items()) {
      if (items_.size() < initial || !lost(item)) items_.push_back(item);
    }
    if (items_.size() < step.value.items().size()) step.value = txns_.history->values->list(items_);
    return true;
  }

  [[nodiscard]] Interval interval_of(TxnId id, bool reading) const {
    const Transaction& txn = txns_[id];
    if (alibi_ == Alibi::RealTime) return {txn.call, txn.ret};
    const Stamp stamp = reading && txn.read_ts != kNone ? txn.read_ts : txn.commit_ts;
    return stamp == kNone ? Interval() : Interval{stamp, txn.known() ? stamp : kNever};
  }

  // Each lost writer of the value came too late, or a kept one overwrote it in time.
  bool saw_no_lost(TxnId reader, const Step& read) {
    if (alibi_ == Alibi::None) return false;
    const Interval reading = interval_of(reader, true);
    bool explained = read.value == txns_.keys[read.key].initial;
    Instant overwritten = 0;
    for (const auto& [writer, value] : kept_writes_[read.key]) {
      if (writer == reader) continue;
      explained |= value == read.value;
      if (const Interval writing = interval_of(writer, false); writing.end < reading.begin)
        overwritten = std::max(overwritten, writing.begin);
    }
    const bool cleared =
        explained && all(lost_writers_[{read.key, read.value}], [&](TxnId writer) {
          const Interval writing = interval_of(writer, false);
          return txns_[writer].failed() || writing.begin > reading.end || writing.end < overwritten;
        });
    part_.cut_by_time |= cleared;
    return cleared;
  }

  const Transactions& txns_;
  std::span<const TxnId> kept_;
  Alibi alibi_;
  std::vector<bool> used_;
  std::vector<bool> lost_;  // By key: some write of it is left out.
  absl::flat_hash_map<std::pair<KeyId, Value>, absl::InlinedVector<TxnId, 2>> lost_writers_;
  absl::flat_hash_map<KeyId, std::vector<std::pair<TxnId, Value>>> kept_writes_;
  Transactions part_;
  std::vector<Value> items_;
};

}  // namespace

Transactions project(const Transactions& txns, std::span<const TxnId> kept, Alibi alibi,
                     KeyId dropped) {
  return Projector(txns, kept, alibi).run(dropped);
}

History history_of(const Transactions& txns) {
  std::vector<const Operation*> operations;
  operations.reserve(txns.size());
  for (const Transaction& txn : txns.all) operations.push_back(txn.operation);
  History history = txns.history->excerpt(operations);
  ValuePool& values = *history.values;
  for (TxnId id = 0; id < txns.size(); ++id) {
    Operation& operation = history.operations[id];
    std::vector<Value> asked;
    std::vector<Value> told;
    for (const Step& step : txns.steps_of(id)) {
      const Value verb = Value::word(!step.writes ? "r" : txns.lists ? "append" : "w");
      const Value name = txns.keys[step.key].name;
      const Value key = operation.key.is_null() ? name : name[1];
      asked.push_back(values.list({verb, key, step.writes ? step.value : Value::null()}));
      told.push_back(values.list({verb, key, step.value}));
    }
    operation.input = values.list(asked);
    if (operation.known()) operation.output = values.list(told);
  }
  return history;
}

}  // namespace tsafe::txn
