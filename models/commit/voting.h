// The first phase of two- and three-phase commit, and the way a participant ends a transaction.
#pragma once

#include "models/commit/cluster.h"

namespace tsafe {

template <class Participant>
struct Voting : Cluster<Participant> {
  using Base = Cluster<Participant>;
  using Base::Base;
  using Base::kCoordinator;
  using Base::site;
  using Base::txn;

  void lock(Participant p, Txn t) {
    say("locks for {}", t);
    txn[t].request.receive("prepare");
    site[p].locks.take(t, kTheLock);
  }

  // A participant locks, logs its prepare with the data, then votes; or logs an abort and refuses.
  void voting_steps(Participant p, Txn t, bool vote_unlogged = false) {
    auto& self = site[p];
    const bool locked = self.locks.holds_any(t);
    const bool blank = self.log.written(t) == Entry::None;
    const Entry durable = self.log.durable(t);
    const Vote vote = self.vote[t];

    this->receive("lock", kCoordinator, p, this->can_lock(p, t), [&] { lock(p, t); });
    step("prepare", p, self.serving() && locked && blank, [&] {
      say("logs the prepare of {}", t);
      self.log.append(Entry::Prepare, t);
    });
    const bool prepared = durable == Entry::Prepare || (vote_unlogged && locked && blank);
    step("vote", p, self.serving() && prepared && vote == Vote::None, [&] {
      say(blank ? "votes yes for {} with nothing logged" : "votes yes for {}", t);
      self.vote[t] = Vote::Yes;
    });

    const bool free_to_refuse = txn[t].request.sent() && blank && !(locked && vote == Vote::Yes);
    this->receive("refuse", kCoordinator, p, free_to_refuse, [&] {
      fair_if(!self.locks.free_for(t, kTheLock));
      seldom();
      say("will not prepare {}", t);
      if (!locked) txn[t].request.receive("prepare");
      finish(p, t, Entry::Abort);
    });
    // The coordinator may abort without it.
    if (this->coarse) return;
    step("vote-no", p,
         self.serving() && durable == Entry::Abort && vote == Vote::None && !txn[t].abort.sent(),
         [&] {
           say("votes no for {}", t);
           self.vote[t] = Vote::No;
         });
  }

  // The lock stays until the outcome is durable: at once, without followers.
  void finish(Participant p, Txn t, Entry outcome) {
    say("logs the {}", outcome);
    site[p].log.append(outcome, t);
    if (can_unlock(p, t)) unlock(p, t);
  }
  [[nodiscard]] bool can_unlock(Participant p, Txn t) const {
    return site[p].locks.holds_any(t) && is_outcome(site[p].log.durable(t));
  }
  void unlock(Participant p, Txn t) {
    say("unlocks for {}", t);
    site[p].locks.release(t);
  }

  void learn_steps(Participant p, Txn t) {
    const bool open = !is_outcome(site[p].log.written(t));
    const auto learn = [&](Entry outcome) {
      say("learns the outcome of {}", t);
      (outcome == Entry::Commit ? txn[t].commit : txn[t].abort).receive();
      finish(p, t, outcome);
    };
    this->receive("learn-commit", kCoordinator, p, open && txn[t].commit.sent(),
                  [&] { learn(Entry::Commit); });
    this->receive("learn-abort", kCoordinator, p, open && txn[t].abort.sent(),
                  [&] { learn(Entry::Abort); });
  }

  void announce(Txn t, Entry outcome) {
    say("announces the {} of {}", outcome, t);
    (outcome == Entry::Commit ? txn[t].commit : txn[t].abort).send();
    if (outcome == Entry::Commit) txn[t].acknowledged = true;
  }
};

}  // namespace tsafe
