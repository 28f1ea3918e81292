// PaxosCommit from Gray and Lamport's "Consensus on Transaction Commit", action for action. Each
// participant's vote is decided by its own instance of Paxos, in which it alone uses ballot 0.
#include "models/catalogue.h"
#include "models/parts/network.h"
#include "models/published/atomicity.h"

namespace tsafe {
namespace {

using published::Participant;
using published::Phase;
using Acceptor = Node<"acceptor">;
using Ballot = Id<"ballot", Naming::FromZero>;

enum class Value { None, Prepared, Aborted };

class PaxosCommit : public Model {
 public:
  PaxosCommit() { published::declare_atomicity(instance); }

  void steps() override {
    bool all_prepared = true;
    bool some_aborted = false;
    for (const Participant p : participants) {
      Instance& self = instance[p];
      participant_steps(p, self);
      for (const Ballot b : ballots) {
        if (b.index() > 0) phase_1_steps(self, b);
        phase_2b_steps(self, b);
      }
      all_prepared &= decided(self, Value::Prepared);
      some_aborted |= decided(self, Value::Aborted);
    }
    step("commit", "leader", all_prepared, [&] { commit.send(); });
    step("abort", "leader", some_aborted, [&] { abort.send(); });
  }

 private:
  // A ballot has one proposal, so a ballot's number stands for the value accepted in it.
  struct AcceptorState {
    explicit AcceptorState(int ballots)
        : promised("promised", Range{0, ballots - 1}),
          accepted("accepted", All<Ballot>(ballots)),
          phase_1b("phase_1b", All<int>(ballots - 1), All<Ballot>(ballots - 1)),
          phase_2b("phase_2b", All<Ballot>(ballots)) {}

    struct Promise : MessageOf<Ballot> {
      explicit Promise(All<Ballot> earlier) : MessageOf("sent", "accepted", earlier) {}
    };

    Var<int> promised;
    Var<Ballot> accepted;
    Array<int, Promise> phase_1b;  // From ballot 1 on.
    SetVar<Ballot> phase_2b;
  };
  struct Instance {
    Instance(All<Acceptor> acceptors, All<Ballot> ballots)
        : phase_1a("phase_1a", ballots),
          phase_2a("phase_2a", ballots),
          acceptor("acceptor", acceptors, ballots.size()) {}

    Var<Phase> phase{"phase"};
    SetVar<Ballot> phase_1a;
    Array<Ballot, Var<Value>> phase_2a;
    Array<Acceptor, AcceptorState> acceptor;
  };

  void participant_steps(Participant p, Instance& self) {
    const auto vote = [&](Phase phase, Value value) {
      self.phase = phase;
      self.phase_2a[Ballot(0)] = value;
    };
    const bool working = self.phase == Phase::Working;
    step("prepare", p, working, [&] { vote(Phase::Prepared, Value::Prepared); });
    step("refuse", p, working, [&] { vote(Phase::Aborted, Value::Aborted); });
    step("receive-commit", p, commit.sent(), [&] {
      commit.receive();
      self.phase = Phase::Committed;
    });
    step("receive-abort", p, abort.sent(), [&] {
      abort.receive();
      self.phase = Phase::Aborted;
    });
  }

  void phase_1_steps(Instance& self, Ballot b) {
    const auto promise = [&](Acceptor a) -> auto& {
      return self.acceptor[a].phase_1b[b.index() - 1];
    };
    step("phase-1a", "leader", true, [&] { self.phase_1a |= b; });
    if (!self.phase_1a.has(b)) return;
    for (const Acceptor a : acceptors) {
      AcceptorState& acceptor = self.acceptor[a];
      step("phase-1b", a, acceptor.promised < b.index(), [&] {
        acceptor.promised = b.index();
        receives(self.phase_1a);
        promise(a).send(acceptor.accepted);
      });
    }
    if (self.phase_2a[b] != Value::None) return;
    // A majority's highest accepted ballot gives the value. If there is none, the leader aborts.
    for (Ballot highest; highest < b; highest = Ballot(highest.index() + 1)) {
      const auto at_most = [&](Acceptor a) {
        return promise(a).sent() && promise(a).value <= highest;
      };
      const auto exactly = [&](Acceptor a) {
        return promise(a).sent() && promise(a).value == highest;
      };
      step("phase-2a", "leader", majority(at_most) && any(acceptors, exactly),
           [&] { self.phase_2a[b] = highest ? self.phase_2a[highest].get() : Value::Aborted; });
    }
  }

  void phase_2b_steps(Instance& self, Ballot b) {
    if (self.phase_2a[b] == Value::None) return;
    for (const Acceptor a : acceptors) {
      AcceptorState& acceptor = self.acceptor[a];
      step("phase-2b", a, acceptor.promised <= b.index(), [&] {
        acceptor.promised = b.index();
        receives(self.phase_2a[b]);
        acceptor.accepted = b;
        acceptor.phase_2b |= b;
      });
    }
  }

  template <class Test>
  [[nodiscard]] bool majority(const Test& test) const {
    return 2 * count(acceptors, test) > acceptors.size();
  }

  [[nodiscard]] bool decided(const Instance& self, Value value) const {
    return any(ballots, [&](Ballot b) {
      return self.phase_2a[b] == value &&
             majority([&](Acceptor a) { return self.acceptor[a].phase_2b.has(b); });
    });
  }

  All<Participant> participants{option("participants", "Resource managers", 2, {1, 16})};
  All<Acceptor> acceptors{option("acceptors", "Any majority of them is a quorum", 3, {1, 15})};
  All<Ballot> ballots{option("ballots", "Ballot 0 is the participant's own", 2, {1, 16})};

  Array<Participant, Instance> instance{"participant", participants, acceptors, ballots};
  Message commit{"commit"};
  Message abort{"abort"};
};

}  // namespace

ModelType paxos_commit() {
  return model_type<PaxosCommit>("paxos-commit", "Gray and Lamport's Paxos Commit");
}

}  // namespace tsafe
