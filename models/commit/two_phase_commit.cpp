// Two-phase commit with a write-ahead log, locks and recovery. With replicas, the coordinator and
// each participant is a Paxos group.
#include "models/catalogue.h"
#include "models/commit/properties.h"
#include "models/commit/voting.h"

namespace tsafe {
namespace {

using Participant = Node<"participant">;

class TwoPhaseCommit : public Model, Voting<Participant> {
 public:
  TwoPhaseCommit() : Voting({.records_each = 2, .most_replicas = 7}) {}

  void steps() override {
    for (const Txn t : transactions) {
      coordinator_steps(t);
      for (const Participant p : participants) participant_steps(p, t);
    }
    fault_steps(!no_relock);
  }

 private:
  void coordinator_steps(Txn t) {
    if (!coordinator.group().leading()) return;
    Transaction& self = txn[t];
    begin_step(t, "asks every participant to prepare {}");

    // After a restart, participants that are in doubt remind it of the transaction.
    const bool undecided = self.request.sent() && decision(t) == Entry::None;
    for (const Participant p : participants)
      receive_vote_step(p, t, Vote::Yes, undecided && !coarse);
    step("commit", "coordinator", undecided && (coarse ? all_voted(t) : heard_all(t)),
         [&] { decide(t, Entry::Commit); });
    step("abort", "coordinator", undecided, [&] {
      seldom();
      const bool refused =
          any(participants, [&](Participant p) { return site[p].vote[t] == Vote::No; });
      say(refused ? "hears a refusal" : "times out");
      decide(t, Entry::Abort);
    });

    const Entry outcome = unlogged_decision ? decision(t) : coordinator.durable(t);
    const bool announced = (outcome == Entry::Commit ? self.commit : self.abort).sent();
    step("announce", "coordinator", is_outcome(outcome) && !announced,
         [&] { announce(t, outcome); });
    if (!unlogged_decision) return;
    step("log-late", "coordinator", self.memory.unlogged != Entry::None, [&] {
      log_decision(t, self.memory.unlogged);
      self.memory.reset();
    });
  }

  // A vote stays sent, so the coordinator can as well hear them all as it decides.
  [[nodiscard]] bool all_voted(Txn t) const {
    return all(participants, [&](Participant p) { return site[p].vote[t] == Vote::Yes; });
  }

  void decide(Txn t, Entry outcome) {
    txn[t].memory.reset();
    if (!unlogged_decision) return log_decision(t, outcome);
    say("decides to {} {}, with nothing logged", outcome, t);
    txn[t].memory.unlogged = outcome;
  }

  void log_decision(Txn t, Entry outcome) {
    say("logs the {} of {}", outcome, t);
    coordinator.append(outcome, t);
  }

  void participant_steps(Participant p, Txn t) {
    Site& self = site[p];
    if (serve_while_recovering) {
      const bool recovering = self.log.group().leader.up() && !self.serving();
      may("lock-while-recovering", p,
          recovering && can_lock(p, t) && network.connected(kCoordinator, p), [&] {
            say("has not replayed its log yet");
            lock(p, t);
          });
    }
    if (!self.serving()) return;
    voting_steps(p, t, unlogged_prepare);
    learn_steps(p, t);
    if (followers.size() > 0) step("unlock", p, can_unlock(p, t), [&] { unlock(p, t); });
    if (!participant_timeout) return;
    may("give-up", p, self.log.written(t) == Entry::Prepare, [&] {
      say("tires of waiting for the outcome of {}", t);
      finish(p, t, Entry::Abort);
    });
  }

  bool unlogged_prepare = bug("unlogged-prepare", "The vote precedes the log");
  bool unlogged_decision = bug("unlogged-decision", "The announcement precedes the log");
  bool participant_timeout = bug("participant-timeout", "A prepared participant aborts alone");
  bool no_relock = bug("no-relock", "Recovery does not retake the locks");
  bool serve_while_recovering =
      bug("serve-while-recovering",
          "A restarted participant grants locks before it has replayed its log");

  CommitProperties<Participant> properties{*this};
};

}  // namespace

ModelType two_phase_commit() {
  return model_type<TwoPhaseCommit>("2pc",
                                    "Two-phase commit with logs, locks, recovery and replicas");
}

}  // namespace tsafe
