// Shards: their logs, their versions, and failover.
#include "models/store/store.h"

#include <algorithm>

namespace tsafe {

Store::ShardState::ShardState(Shard self, const Store& store)
    : log(store.writers, 2),
      group(self, store.followers, log.positions(), store.coarse),
      memory(store.writers, store.keys) {
  for (const Key key : store.keys) {
    if (store.shard_of(key) == self) keys = keys | key;
  }
}

Store::Store() {
  declare_properties();
  forget([this] { forget_dead_values(); });
}

void Store::steps() {
  for (const Writer w : writers) {
    client_steps(w);
    if (clients.writer[w].phase == WriterPhase::Idle) continue;
    for (const Shard at : shards) {
      if (!shard[at].group.leading() || !takes_part(at, w)) continue;
      if (!blind) read_steps(at, w);
      if (!mail[w].request.sent()) continue;
      at == coordinator_of(w) ? coordinator_steps(at, w) : participant_steps(at, w);
      late_log_steps(at, w);
    }
  }
  for (const Shard at : shards) failover_steps(at);
  network.steps();
}

LockRequest Store::needs(Shard at, Writer w) const {
  const WriterState& writer = clients.writer[w];
  return {shard[at].keys & writer.reads, shard[at].keys & writer.writes};
}

bool Store::takes_part(Shard at, Writer w) const {
  return shard[at].keys.meets(clients.writer[w].reads.get() | clients.writer[w].writes);
}

Entry Store::status(Shard at, Writer w) const {
  const Entry logged = shard[at].log.last_entry(w);
  return logged != Entry::None ? logged : shard[at].memory.writer[w].unlogged.get();
}

void Store::write_record(Shard at, Entry entry, Writer w, Time time) {
  shard[at].log.append(entry, w).time = time;
  if (entry == Entry::Abort) shard[at].memory.locks.release(w);
  apply_ready(at);
}

// The leader applies at once, up to a commit that is still waiting (rule 5).
void Store::apply_ready(Shard at) {
  ShardState& self = shard[at];
  for (Var<int>& applied = self.group.leader.prefix; applied < self.log.length(); applied += 1) {
    if (self.log[applied].entry != Entry::Commit) continue;
    const Writer w = self.log[applied].txn;
    if (!mail[w].commit.sent()) return;
    self.memory.locks.release(w);
  }
}

Version<Writer> Store::version_at(Key key, Time time, Applied applied) const {
  Snapshot<Writer> snapshot{time};
  for (const int position : All<int>(applied.length)) {
    const auto& record = shard[shard_of(key)].log[position];
    if (position != applied.hole && record.entry == Entry::Commit &&
        clients.writer[record.txn].writes.has(key)) {
      snapshot.consider({record.txn, record.time});
    }
  }
  return snapshot.newest;
}

// A reader of fewer keys is one of these that has not got to the others yet.
void Store::begin_reading(Reader r, Keys among) {
  const Keys wanted = unreduced ? choose_nonempty_subset(keys) : among;
  require((wanted - among).empty());
  clients.begin(clients.reader[r], wanted);
}

void Store::begin_reading(Reader r, Keys among, Time timestamp) {
  begin_reading(r, among);
  clients.reader[r].timestamp = timestamp;
  marks(timestamp, "{}'s read timestamp", r);
  say("will read {} at timestamp {}", clients.reader[r].reads, timestamp);
}

void Store::begin_stale_reading(Reader r, Time timestamp) {
  say("begins, and accepts old data");
  begin_reading(r, keys, timestamp);
  clients.reader[r].follows.reset();
}

Version<Writer> Store::serve(Reader r, Key key, Applied applied) {
  const Version version = version_at(key, clients.reader[r].timestamp, applied);
  say("serves {} to {}: {}", key, r, version);
  clients.answer(clients.reader[r], key, version.writer);
  tells(r, version.writer ? "written value" : "initial value");
  if (shard[shard_of(key)].failed_over) read_after_failover.reach();
  return version;
}

bool Store::will_be_read(Shard at) const {
  return any(readers, [&](Reader r) { return clients.reader[r].idle() || waiting_at(at, r); });
}

void Store::failover_steps(Shard at) {
  if (faults.crashes + faults.kills == 0) return;
  ShardState& self = shard[at];
  if (fails_over_at_once()) {
    return may("fail-over", at, faults.crashes_left > 0, [&] {
      faults.crashes_left -= 1;
      for (const Writer w : writers) {
        self.memory.locks.release(w);
        self.memory.writer[w].unlogged.reset();
        on_locks_lost(at, w);
      }
      on_leader_lost(at);
      recover(at, Follower());
    });
  }
  self.group.fault_steps(faults, unreduced, [&] {
    self.memory.reset();
    on_leader_lost(at);
  });
  self.group.takeover_steps([&](Follower old_leader) { recover(at, old_leader); });
}

void Store::recover(Shard at, Follower old_leader) {
  ShardState& self = shard[at];
  // It first catches up with what the old leader had applied.
  if (old_leader) self.group.leader.prefix = self.group.follower[old_leader].prefix;
  self.failed_over = !coarse;
  on_takeover(at, old_leader);
  if (!no_relock) rebuild_locks(at);
}

// Rule 12: of prepared transactions, and of commits that are not applied yet.
void Store::rebuild_locks(Shard at) {
  ShardState& self = shard[at];
  for (const Writer w : writers) {
    const Entry logged = self.log.last_entry(w);
    const bool applied = self.log.last_entry(w, self.group.leader.prefix) == Entry::Commit;
    if (logged == Entry::Prepare || (logged == Entry::Commit && !applied)) {
      say("retakes {}'s locks", w);
      self.memory.locks.take(w, needs(at, w));
    }
  }
}

void Store::forget_dead_values() {
  if (coarse && decides_once()) clients.forget_what_is_judged();
  for (const Writer w : writers) {
    WriterState& writer = clients.writer[w];
    if (writer.phase == WriterPhase::Aborted && !writer.committed()) {
      writer.follows.reset();
      for (const Key key : writer.reads) writer.saw[key].reset();
    }
    // Only the decision reads a vote's timestamp, unless a bug logs things late.
    if ((writer.committed() || writer.phase == WriterPhase::Aborted) && !unlogged_prepare &&
        !unlogged_decision) {
      for (const Shard at : shards) mail[w].votes[at].value.reset();
    }
  }
  for (const Shard at : shards) {
    if (shard[at].failed_over && !will_be_read(at)) shard[at].failed_over.reset();
  }
}

}  // namespace tsafe
