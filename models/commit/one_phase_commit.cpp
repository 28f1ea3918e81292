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
    const bool sent = writes[t].sent();
    for (const Participant p : participants) receive_vote_step(p, t, Vote::Granted, !sent);
    step("send-writes", "coordinator", heard_all(t), [&] {
      say("sends the writes of {}", t);
      writes[t].send();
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
      self.locks.take(t, kTheLock);
      self.vote[t] = Vote::Granted;
    });
    receive("write", kCoordinator, p, writes[t].sent() && self.log.written(t) == Entry::None, [&] {
      const bool locked = self.locks.holds_any(t);
      say(locked ? "commits {} and unlocks" : "has lost the lock of {}, and aborts it", t);
      self.log.append(locked ? Entry::Commit : Entry::Abort, t);
      self.locks.release(t);
    });
  }

  struct Writes : Message {
    Writes() : Message("writes") {}
  };

  Array<Txn, Writes> writes{"transaction", transactions};
  CommitProperties<Participant> properties{*this};
};

}  // namespace

ModelType one_phase_commit() {
  return model_type<OnePhaseCommit>("1pc", "One-phase commit: lock, then write");
}

}  // namespace tsafe
