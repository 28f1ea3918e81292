#include "checker/history/transactions/stamp_sweep.h"

#include <numeric>

namespace tsafe::txn {
namespace {

constexpr Time time_at(std::uint32_t slot) { return Time{slot} << 32; }
constexpr std::uint32_t slot_at(Time time) { return time >> 32; }

using Event = std::pair<Time, TxnId>;

// By slot, and within one as they came: ranks need no comparing.
std::vector<TxnId> by_slot(const std::vector<Event>& events, std::uint32_t slots) {
  std::vector<std::uint32_t> starts(std::size_t{slots} + 1);
  for (const auto& [time, txn] : events) ++starts[slot_at(time) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<TxnId> sorted(events.size());
  for (const auto& [time, txn] : events) sorted[starts[slot_at(time)]++] = txn;
  return sorted;
}

}  // namespace

StampSweep::StampSweep(const Transactions& txns, const Level& level,
                       const std::vector<Placement>& placed)
    : txns_(txns), level_(level), times_(txns.size(), kAborted) {
  std::vector<Event> commits;
  commits.reserve(txns.size());
  for (TxnId id = 0; id < txns.size(); ++id) {
    if (txns[id].known() && txns[id].writes && txns[id].commit_ts != kNone)
      commits.emplace_back(times_[id] = time_at(slot_of(txns[id].commit_ts)), id);
  }
  for (const auto& [id, slot] : placed) {
    const Transaction& txn = txns[id];
    if (times_[id] != kAborted || txn.failed() || !txn.writes || slot >= slot_of(txns.stamps) ||
        (txn.commit_ts != kNone && slot != slot_of(txn.commit_ts))) {
      misplaced_ = id;
    } else {
      commits.emplace_back(times_[id] = time_at(slot) + (slot % 2 == 0 ? commits.size() : 0), id);
    }
  }
  writers_ = by_slot(commits, slot_of(txns.stamps));
  store_.emplace(txns, writers_, times_);
}

Time StampSweep::snapshot_of(TxnId id, const Step* read) const {
  const Transaction& txn = txns_[id];
  if (txn.read_ts == kNone) {
    if (level_.isolation != Isolation::Serial) return kAborted;
    return txn.commit_ts == kNone ? times_[id] : time_at(slot_of(txn.commit_ts));
  }
  // A read at the transaction's own commit timestamp does not show its own version.
  const Time time = time_at(slot_of(txn.read_ts));
  if (txn.read_ts != txn.commit_ts || !txn.writes) return time + 1;
  return read == nullptr || store_->has(read->key, id, time) ? time : time + 1;
}

std::optional<StampFlaw> StampSweep::flaw_among(bool certain) const {
  using enum StampFlaw::Kind;
  if (misplaced_ != kNone) return StampFlaw{Misplaced, misplaced_};
  std::vector<bool> open(txns_.keys.size());
  for (TxnId id = 0; id < txns_.size(); ++id) {
    if (times_[id] != kAborted || txns_[id].failed() || !txns_[id].writes) continue;
    if (!certain && txns_[id].known()) return StampFlaw{Misplaced, id};
    for (const Step& step : txns_.steps_of(id)) {
      if (certain && step.writes) open[step.key] = true;
    }
  }
  for (KeyId key = 0; key < txns_.keys.size(); ++key) {
    const std::span<const Time> times = store_->times(key);
    const std::span<const TxnId> writers = store_->writers(key);
    for (std::size_t i = 1; i < times.size(); ++i) {
      if (times[i] != times[i - 1] || writers[i] == writers[i - 1]) continue;
      for (const Step& step : txns_.steps_of(writers[i])) {
        if (step.key == key) return StampFlaw{Tie, writers[i], writers[i - 1], &step};
      }
    }
  }

  const auto wrong_read = [&](TxnId id) -> const Step* {
    for (const Step& step : txns_.steps_of(id)) {
      if (step.writes || open[step.key] || (step.own > 0 && !txns_.lists)) continue;
      const Time snapshot = snapshot_of(id, &step);
      if (snapshot == kAborted) continue;
      const bool sees_itself = times_[id] < snapshot && store_->has(step.key, id, times_[id]);
      if (sees_itself || !store_->yields(step, snapshot, times_[id])) return &step;
    }
    return nullptr;
  };
  const TxnId reader = first_where(txns_, [&](TxnId id) { return wrong_read(id) != nullptr; });
  if (reader == kNone) return flaw_in_order();
  const Step* const read = wrong_read(reader);
  const std::size_t seen = store_->before(read->key, snapshot_of(reader, read));
  return StampFlaw{Read, reader, seen == 0 ? kNone : store_->writers(read->key)[seen - 1], read};
}

std::optional<StampFlaw> StampSweep::flaw_in_order() const {
  if (level_.precedence != Precedence::RealTime) return {};
  TxnId latest = kNone;  // To be called, of those at this time or before.
  for (std::size_t i = 0, tied = 0; i < writers_.size(); ++i) {
    for (; tied < writers_.size() && times_[writers_[tied]] <= times_[writers_[i]]; ++tied) {
      if (latest == kNone || txns_[writers_[tied]].call > txns_[latest].call)
        latest = writers_[tied];
    }
    if (txns_[writers_[i]].ret < txns_[latest].call)
      return StampFlaw{StampFlaw::Kind::Order, latest, writers_[i]};
  }
  std::vector<TxnId> last_writer(txns_.size(), kNone);  // Of its process, itself included.
  for (TxnId id = 0; id < txns_.size(); ++id) {
    const TxnId before = txns_[id].previous == kNone ? kNone : last_writer[txns_[id].previous];
    last_writer[id] = times_[id] == kAborted ? before : id;
    if (before != kNone && times_[id] <= times_[before])
      return StampFlaw{StampFlaw::Kind::Order, id, before};
  }
  return {};
}

// Within a slot: readers just below it, then writers. Readers at a timestamp open the next slot.
std::vector<TxnId> StampSweep::order(Isolation isolation) const {
  std::vector<Event> events;
  events.reserve(txns_.size());
  for (TxnId id = 0; id < txns_.size(); ++id) {
    const Transaction& txn = txns_[id];
    if (!txn.known()) continue;
    const Time snapshot = snapshot_of(id, nullptr);
    if (txn.writes ? times_[id] == kAborted : snapshot == kAborted) return {};
    if (txn.writes && (isolation != Isolation::Snapshot || snapshot >= times_[id])) continue;
    events.emplace_back(time_at(slot_at(snapshot) + (snapshot & 1)), id);
  }
  for (const TxnId id : writers_) events.emplace_back(times_[id], id);
  return by_slot(events, slot_of(txns_.stamps));
}

}  // namespace tsafe::txn
