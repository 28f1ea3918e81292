// One-phase commit: take the locks, then send the writes. Nobody promises anything, so nobody can
// take anything back.
#include "models/catalogue.h"
#include "models/commit/properties.h"

namespace tsafe {
namespace {

using Participant = Node<"participant">;

class OnePhaseCommit : public Model, Cluster<Participant> {
 public:
  OnePhaseCommit() : Cluster({.records_each = 1}) {}

  void steps() override {
    for (const Txn t : transactions) {
      coordinator_steps(t);
      for (const Participant p : participants) participant_steps(p, t);
    }
    fault_steps();
  }

 private:
  void coordinator_steps(Txn t) {
    begin_step(t, "asks every participant to lock for {}");
    const bool sent = round[t].writes.sent();
    for (const Participant p : participants) receive_vote_step(p, t, Vote::Granted, !sent);
    step("send-writes", "coordinator", heard_all(t), [&] {
      say("sends the writes of {}", t);
      round[t].writes.send();
      txn[t].memory.reset();
    });
    const bool done = coordinator.group().leading() && committed_everywhere(t);
    step("acknowledge", "coordinator", done && !txn[t].acknowledged, [&] {
      say("tells the client that {} has committed", t);
      txn[t].acknowledged = true;
    });
  }

  void participant_steps(Participant p, Txn t) {
    Site& self = site[p];
    receive("lock", kCoordinator, p, can_lock(p, t), [&] {
      say("locks for {}, in memory, and says so", t);
      txn[t].request.receive("lock");
      self.locks.take(t, kTheLock);
      self.vote[t] = Vote::Granted;
    });
    receive("write", kCoordinator, p, round[t].writes.sent() && self.log.written(t) == Entry::None,
            [&] {
              round[t].writes.receive();
              const bool locked = self.locks.holds_any(t);
              say(locked ? "commits {} and unlocks" : "has lost the lock of {}, and aborts it", t);
              self.log.append(locked ? Entry::Commit : Entry::Abort, t);
              self.locks.release(t);
            });
  }

  struct Round {
    Message writes{"writes"};
  };

  Array<Txn, Round> round{"transaction", transactions};
  CommitProperties<Participant> properties{*this};
};

}  // namespace

ModelType one_phase_commit() {
  return model_type<OnePhaseCommit>("1pc", "One-phase commit: lock, then write");
}

}  // namespace tsafe
