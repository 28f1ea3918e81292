// TwoPhase from Gray and Lamport's "Consensus on Transaction Commit", action for action.

#include "models/catalogue.h"
#include "models/published/atomicity.h"

namespace tsafe {
namespace {

using published::Participant;
using published::Phase;
enum class Decision { Undecided, Commit, Abort };
using enum Phase;
using enum Decision;

class TwoPhase : public Model {
 public:
  TwoPhase() { published::declare_atomicity(at); }

  void steps() override {
    const bool undecided = decision == Undecided;
    const bool all_voted =
        all(participants, [&](Participant p) { return at[p].vote_received.get(); });
    step("commit", "coordinator", undecided && all_voted, [&] { decision = Commit; });
    step("abort", "coordinator", undecided, [&] { decision = Abort; });

    for (const Participant p : participants) {
      ParticipantState& self = at[p];
      step("receive-vote", "coordinator", undecided && self.vote_sent, [&] {
        receives(self.vote_sent, "yes");
        self.vote_received = true;
      });
      step("prepare", p, self.phase == Working, [&] {
        self.phase = Prepared;
        self.vote_sent = true;
      });
      step("refuse", p, self.phase == Working, [&] { self.phase = Aborted; });
      step("receive-commit", p, decision == Commit, [&] {
        receives(decision, "commit");
        self.phase = Committed;
      });
      step("receive-abort", p, decision == Abort, [&] {
        receives(decision, "abort");
        self.phase = Aborted;
      });
    }
  }

 private:
  struct ParticipantState {
    Var<Phase> phase{"phase"};
    Var<bool> vote_sent{"vote_sent"};
    Var<bool> vote_received{"vote_received"};
  };

  All<Participant> participants{option("participants", "Resource managers", 3, {1, 64})};
  Array<Participant, ParticipantState> at{"participant", participants};
  // The coordinator announces it in the step that takes it, so it is also the message.
  Var<Decision> decision{"decision"};
};

}  // namespace

ModelType two_phase() {
  return model_type<TwoPhase>("two-phase", "Gray and Lamport's abstract two-phase commit");
}

}  // namespace tsafe
