// Read-write transactions: two-phase locking with two-phase commit (rules 1 to 6).
#include "models/store/store.h"

namespace tsafe {

using enum WriterPhase;

void Store::client_steps(Writer w) {
  WriterState& self = clients.writer[w];
  const bool next = w.index() == 0 || clients.writer[Writer(w.index() - 1)].phase != Idle;
  may("begin-write", w, self.phase == Idle && next, [&] {
    const Keys reads = blind || choose(2) == 0 ? Keys() : choose_nonempty_subset(keys);
    clients.begin(self, reads);
    self.phase = Reading;
    say(reads.empty() ? "begins" : "begins: will read {}", reads);
    if (reads.empty()) request_commit(w);
  });
  if (blind) return;
  step("request-commit", w, self.phase == Reading && self.unread.empty(),
       [&] { request_commit(w); });
}

// Rule 2.
void Store::request_commit(Writer w) {
  WriterState& self = clients.writer[w];
  self.writes = choose_nonempty_subset(keys);
  self.phase = Committing;
  const Shard coordinator = choose(shards);
  require(takes_part(coordinator, w));
  // Shards with as many keys each are alike, so the first writer may as well pick the first.
  if (coarse && w.index() == 0 && keys.size() % shards.size() == 0)
    require(coordinator.index() == 0);
  mail[w].request.send(coordinator);
  say("asks to commit a write of {}, with {} as coordinator", self.writes, coordinator);
  if (coarse && shard[coordinator].group.leading()) receive_request(coordinator, w);
}

void Store::receive_request(Shard at, Writer w) {
  say("receives {}'s request", w);
  mail[w].request.receive();
  shard[at].memory.writer[w].coordinating = true;
  on_request(w);
}

// An abort that frees nothing can as well come later.
bool Store::abort_matters(Writer w) const {
  return clients.writer[w].committed() || any(shards, [&](Shard at) {
           return status(at, w) != Entry::None || shard[at].memory.locks.holds_any(w);
         });
}

// Rule 1.
void Store::read_steps(Shard at, Writer w) {
  ShardState& self = shard[at];
  const Keys wanted = self.keys & clients.writer[w].unread;
  for (const Key key : wanted) {
    step("read-locked", at, self.memory.locks.free_for(w, {.shared = key}), [&] {
      const Version version = version_at(key, Time::never(), {self.group.leader.prefix});
      say("serves {} to {}, under a read lock: {}", key, w, version);
      self.memory.locks.take(w, {.shared = key});
      clients.answer(clients.writer[w], key, version.writer);
      tells(w, "value");
    });
  }
  wound_steps(at, w, {.shared = wanted});
}

// Wound-wait: a writer waits for older and for prepared ones, and takes the locks of the rest.
void Store::wound_steps(Shard at, Writer w, LockRequest wanted) {
  LockTable<Writer>& locks = shard[at].memory.locks;
  for (const Writer victim : writers) {
    if (victim <= w) continue;
    step("wound", at, locks.blocks(victim, wanted) && status(at, victim) == Entry::None, [&] {
      say("takes away {}'s locks, for the older {}", victim, w);
      locks.release(victim);
      on_locks_lost(at, victim);
      wound.reach();
    });
  }
}

bool Store::reads_survived(Shard at, Writer w) const {
  return no_lock_check || shard[at].memory.locks.holds(w, {.shared = needs(at, w).shared});
}

bool Store::locked(Shard at, Writer w) const {
  return reads_survived(at, w) &&
         shard[at].memory.locks.holds(w, {.exclusive = needs(at, w).exclusive});
}

bool Store::all_voted(Writer w) const {
  return all(shards, [&](Shard at) {
    return at == coordinator_of(w) || !takes_part(at, w) ||
           network.arrives(mail[w].votes[at], at, coordinator_of(w));
  });
}

// Rules 3 and 6. One that has lost its read locks never votes, and the coordinator times out.
void Store::participant_steps(Shard at, Writer w) {
  ShardState& self = shard[at];
  LockTable<Writer>& locks = self.memory.locks;
  const LockRequest wanted = needs(at, w);
  const bool can_log = self.group.can_append();
  const Entry known = status(at, w);

  const bool asked = known == Entry::None && reads_survived(at, w);
  if (asked) wound_steps(at, w, wanted);
  step("prepare", at, asked && can_log && locks.free_for(w, wanted), [&] {
    mail[w].request.receive();
    locks.take(w, wanted);
    say("locks for {}", w);
    const Time p = prepare_timestamp(at);
    if (unlogged_prepare) {
      self.memory.writer[w].unlogged = Entry::Prepare;
    } else {
      write_record(at, Entry::Prepare, w, p);
    }
    say(unlogged_prepare ? "votes yes with nothing logged" : "logs the prepare; votes yes");
    mail[w].votes[at].send(p);
  });

  const bool in_doubt = can_log && known == Entry::Prepare && self.log.last_entry(w) == known;
  const Shard coordinator = coordinator_of(w);
  step("learn-commit", at, in_doubt && network.arrives(mail[w].commit, coordinator, at), [&] {
    fair_if(shard[coordinator].group.leading());
    say("learns and logs that {} committed at timestamp {}", w, mail[w].commit.value);
    mail[w].commit.receive();
    on_commit_learned(at, mail[w].commit.value);
    write_record(at, Entry::Commit, w, mail[w].commit.value);
    cross_shard_commit.reach();
  });
  const bool only_locked = known == Entry::None && locks.holds_any(w);
  step("learn-abort", at,
       (in_doubt || only_locked) && network.arrives(mail[w].abort, coordinator, at), [&] {
         fair_if(shard[coordinator].group.leading());
         say("learns that {} aborted, and unlocks", w);
         mail[w].abort.receive();
         in_doubt ? write_record(at, Entry::Abort, w, Time()) : locks.release(w);
       });
  if (!participant_timeout) return;
  may("give-up", at, in_doubt, [&] {
    say("tires of waiting, and aborts {} on its own", w);
    write_record(at, Entry::Abort, w, Time());
  });
}

// Rules 4 and 5.
void Store::coordinator_steps(Shard at, Writer w) {
  ShardState& self = shard[at];
  Handling& handling = self.memory.writer[w];
  LockTable<Writer>& locks = self.memory.locks;
  const LockRequest wanted = needs(at, w);
  const Entry known = status(at, w);

  step("receive-request", at, known == Entry::None && !handling.coordinating,
       [&] { receive_request(at, w); });

  const bool has_locks = handling.coordinating && locked(at, w);
  const bool locking = handling.coordinating && !has_locks && reads_survived(at, w);
  if (locking) wound_steps(at, w, wanted);
  const bool can_lock = locking && locks.free_for(w, wanted);
  step("lock", at, can_lock && !locks_at_commit(), [&] {
    say("locks {} for {}", wanted.exclusive, w);
    locks.take(w, wanted);
  });

  const bool deciding = handling.coordinating && self.group.can_append();
  step("commit", at,
       deciding && (has_locks || (can_lock && locks_at_commit())) && all_voted(w) &&
           has_timestamp(w),
       [&] {
         if (!has_locks) locks.take(w, wanted);
         commit(at, w);
       });
  step("abort", at, deciding && (!coarse || abort_matters(w)), [&] {
    seldom();
    say("times out, logs that {} aborts, and announces it", w);
    handling.coordinating = false;
    handling.stamp.reset();
    write_record(at, Entry::Abort, w, Time());
    mail[w].abort.send();
    clients.writer[w].phase = Aborted;
    tells(w, "aborted");
  });

  if (commit_wait() == CommitWait::None) return;
  const bool waiting = known == Entry::Commit && clients.writer[w].phase == Committing &&
                       self.log.position_of(w, self.log.length()) <= self.group.leader.prefix;
  step("end-commit-wait", at, waiting, [&] {
    answer(w);
    apply_ready(at);
  });
}

void Store::commit(Shard at, Writer w) {
  Handling& handling = shard[at].memory.writer[w];
  const Time s = commit_timestamp(w);
  clients.writer[w].timestamp = s;
  marks(s, "{}'s commit timestamp", w);
  for (const Shard other : shards) mail[w].votes[other].receive();
  handling.coordinating = false;
  handling.stamp.reset();
  if (unlogged_decision) {
    say("commits {} at timestamp {} with nothing logged", w, s);
    handling.unlogged = Entry::Commit;
    return answer(w);
  }
  say("logs that {} commits at timestamp {}", w, s);
  if (commit_wait() == CommitWait::None) answer(w);
  if (commit_wait() == CommitWait::AnswerOnly) {
    say("applies and announces it without waiting");
    mail[w].commit.send(s);
  }
  write_record(at, Entry::Commit, w, s);
}

// The client learns at once, which binds later transactions the most.
void Store::answer(Writer w) {
  const Time s = clients.writer[w].timestamp;
  const bool waits = commit_wait() != CommitWait::None;
  if (waits) wait_out(s);
  say(waits ? "answers {}" : "answers {} without waiting", w);
  mail[w].commit.send(s);
  clients.acknowledge(w);
  tells(w, "committed");
  acknowledged.reach();
}

// Under the bugs that speak first, the record does follow, unless a crash comes between.
void Store::late_log_steps(Shard at, Writer w) {
  if (!unlogged_prepare && !unlogged_decision) return;
  Var<Entry>& unlogged = shard[at].memory.writer[w].unlogged;
  step("log-late", at, unlogged != Entry::None && shard[at].group.can_append(), [&] {
    const Entry entry = unlogged;
    say("logs {}'s {}", w, entry);
    unlogged = Entry::None;
    write_record(at, entry, w,
                 entry == Entry::Commit ? mail[w].commit.value : mail[w].votes[at].value);
  });
}

}  // namespace tsafe
