// Three-phase commit. A pre-commit round lets the participants finish without the coordinator,
// provided that a peer which does not answer is really dead.
#include "models/catalogue.h"
#include "models/commit/properties.h"
#include "models/commit/voting.h"

namespace tsafe {
namespace {

using Participant = Id<"participant">;  // Ordered, because the lowest one takes over.

class ThreePhaseCommit : public Model, Voting<Participant> {
 public:
  ThreePhaseCommit() : Voting({.records_each = 3}) {}

  void steps() override {
    for (const Txn t : transactions) {
      if (coordinator.group().leading()) coordinator_steps(t);
      if (!txn[t].request.sent()) continue;
      for (const Participant p : participants) {
        if (!site[p].serving()) continue;
        participant_steps(p, t);
        if (faults.crashes + faults.kills + network.partitions() > 0) termination_steps(p, t);
      }
    }
    fault_steps();
  }

 private:
  // The messages of a pre-commit round.
  struct Round {
    explicit Round(All<Participant> participants) : acks("acks", participants) {}

    Message pre_commit{"pre_commit"};
    SetVar<Participant> acks;
  };
  // A participant's part in finishing without the coordinator.
  struct Backup : Round {
    explicit Backup(All<Participant> participants)
        : Round(participants),
          follows("follows", participants),
          answered("answered", participants),
          answer("answer", participants) {}

    Var<Participant> follows;  // The highest that has polled it. Until then, the coordinator.
    Message poll{"poll"};
    SetVar<Participant> answered;
    Array<Participant, Var<Entry>> answer;  // None from one that never voted.
    MessageOf<Entry> outcome{"outcome", "entry"};
  };
  struct Phases : Round {
    explicit Phases(All<Participant> participants)
        : Round(participants), backup("backup", participants, participants) {}

    Array<Participant, Backup> backup;
  };

  // Time-outs fire only for peers that are down or cut off.
  [[nodiscard]] bool lost(Participant observer, Participant peer) const {
    return !group_of(peer).leading() || !network.connected(observer, peer);
  }
  [[nodiscard]] bool all_in_or_lost(Participant leader, Subset<Participant> replies) const {
    return all(participants, [&](Participant p) { return replies.has(p) || lost(leader, p); });
  }

  void coordinator_steps(Txn t) {
    begin_step(t, "asks every participant to prepare {}");
    const bool collecting = txn[t].request.sent() && decision(t) == Entry::None;
    for (const Participant p : participants) receive_vote_step(p, t, Vote::Yes, collecting);

    const Participant missing = first(participants, [&](Participant p) {
      return !txn[t].memory.heard[p] && (site[p].vote[t] == Vote::No || lost(kCoordinator, p));
    });
    step("abort", "coordinator", collecting && missing, [&] {
      say("gets no yes from {}", missing);
      decide(t, Entry::Abort);
    });
    step("pre-commit", "coordinator", collecting && heard_all(t), [&] {
      say("logs and sends the pre-commit of {}", t);
      coordinator.append(Entry::PreCommit, t);
      txn[t].memory.reset();
      phases[t].pre_commit.send();
    });
    const Subset<Participant> acks = phases[t].acks;
    step("commit", "coordinator",
         decision(t) == Entry::PreCommit && all_in_or_lost(kCoordinator, acks), [&] {
           if (acks != participants) say("times out on {}", Subset(participants) - acks);
           decide(t, Entry::Commit);
         });
  }

  void decide(Txn t, Entry outcome) {
    coordinator.append(outcome, t);
    txn[t].memory.reset();
    announce(t, outcome);
  }

  void participant_steps(Participant p, Txn t) {
    if (phases[t].backup[p].follows.get()) return;
    voting_steps(p, t);
    learn_steps(p, t);
    pre_commit_step(kCoordinator, phases[t], p, t);
  }

  void pre_commit_step(Participant leader, Round& round, Participant p, Txn t) {
    const Entry entry = site[p].log.written(t);
    const bool asked = round.pre_commit.sent() && !round.acks.has(p) && entry != Entry::Abort;
    receive("acknowledge-pre-commit", leader, p, asked, [&] {
      say("logs and acknowledges the pre-commit of {}", t);
      if (entry == Entry::Prepare) site[p].log.append(Entry::PreCommit, t);
      round.acks |= p;
      round.pre_commit.receive("pre-commit");
    });
  }

  void termination_steps(Participant p, Txn t) {
    Backup& self = phases[t].backup[p];
    const bool orphaned = lost(p, kCoordinator);
    const bool open = !is_outcome(site[p].log.written(t));
    step("abort-unvoted", p, orphaned && open && site[p].vote[t] == Vote::None, [&] {
      say("loses the coordinator before voting on {}", t);
      finish(p, t, Entry::Abort);
    });

    // Those who have answered a poll ignore the coordinator, even one that has come back.
    const bool polled = any(participants, [&](Participant q) {
      return !lost(p, q) && phases[t].backup[q].follows.get();
    });
    const bool lowest = all(All<Participant>(p.index()), [&](Participant q) { return lost(p, q); });
    step("poll", p, (orphaned || polled) && lowest && !self.poll.sent(), [&] {
      say(orphaned ? "loses the coordinator, and polls the others about {}"
                   : "takes up the poll about {}",
          t);
      self.poll.send();
      answer(p, p, t);
    });
    for (const Participant b : participants) {
      Backup& backup = phases[t].backup[b];
      // A late message from a backup that has died and been replaced is stale.
      if (b >= self.follows || !lost(p, b)) pre_commit_step(b, backup, p, t);
      receive("answer-poll", b, p, backup.poll.sent() && !backup.answered.has(p), [&] {
        backup.poll.receive();
        answer(p, b, t);
        tells(b, "answer");
        say("answers '{}' to {}, and ignores the coordinator from now on", backup.answer[p], b);
      });
      receive("learn-from-backup", b, p, open && backup.outcome.sent(), [&] {
        say("learns the outcome of {} from {}", t, b);
        backup.outcome.receive();
        finish(p, t, backup.outcome.value);
      });
    }
    backup_steps(p, t);
  }

  void answer(Participant p, Participant b, Txn t) {
    const Entry entry = site[p].log.written(t);
    phases[t].backup[p].follows = std::max(b, phases[t].backup[p].follows.get());
    phases[t].backup[b].answered |= p;
    phases[t].backup[b].answer[p] =
        is_outcome(entry) || site[p].vote[t] == Vote::Yes ? entry : Entry::None;
  }

  void backup_steps(Participant b, Txn t) {
    Backup& self = phases[t].backup[b];
    const auto conclude = [&](Entry outcome) {
      say("announces the {} of {}", outcome, t);
      self.outcome.send(outcome);
      if (!is_outcome(site[b].log.written(t))) finish(b, t, outcome);
    };
    const auto some = [&](Entry entry) {
      return any(self.answered, [&](Participant p) { return self.answer[p] == entry; });
    };
    const bool leading = self.poll.sent() && !self.outcome.sent();
    step("close-poll", b, leading && !self.pre_commit.sent() && all_in_or_lost(b, self.answered),
         [&] {
           say("has answers from {}", self.answered);
           if (some(Entry::Commit)) return conclude(Entry::Commit);
           if (some(Entry::Abort) || some(Entry::None) || !some(Entry::PreCommit))
             return conclude(Entry::Abort);
           say("sends the pre-commit of {}", t);
           self.pre_commit.send();
         });
    step("commit-as-backup", b, leading && self.pre_commit.sent() && all_in_or_lost(b, self.acks),
         [&] { conclude(Entry::Commit); });
  }

  Array<Txn, Phases> phases{"transaction", transactions, participants};
  CommitProperties<Participant> properties{*this};
};

}  // namespace

ModelType three_phase_commit() {
  return model_type<ThreePhaseCommit>("3pc", "Three-phase commit, with its termination protocol");
}

}  // namespace tsafe
