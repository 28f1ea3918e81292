// What one-, two- and three-phase commit share: a coordinator, participants with a log and a lock,
// the network between them, faults and recovery. properties.h judges them.
#pragma once

#include "models/parts/locks.h"
#include "models/parts/network.h"
#include "models/parts/replicated_log.h"

namespace tsafe {

using Txn = Id<"transaction">;

// Every transaction writes the same key at each participant.
inline constexpr All<Key> kTheKey{1};
inline constexpr LockRequest kTheLock{.exclusive = kTheKey};

// `Granted` is one-phase commit's answer: a lock, with no promise to keep it.
enum class Vote { None, Granted, Yes, No };

struct Shape {
  int records_each;  // The most that a log holds for one transaction.
  int most_replicas = 1;
};

template <class Participant>
struct Cluster {
  static constexpr Participant kCoordinator{};

  struct Site {
    Site(Participant self, const Cluster& cluster, Shape shape)
        : log(self, cluster.followers, cluster.transactions, shape.records_each, cluster.coarse),
          locks(cluster.transactions, kTheKey),
          vote("vote", cluster.transactions) {}

    [[nodiscard]] bool serving() const { return log.group().leading(); }
    [[nodiscard]] bool in_doubt(Txn t) const {
      return log.has(Entry::Prepare, t) && !is_outcome(log.durable(t));
    }

    ReplicatedLog<Txn> log;
    Resettable<LockTable<Txn>> locks;
    Array<Txn, Var<Vote>> vote;  // A message to the coordinator.
  };

  // The coordinator's memory of one transaction.
  struct Tracking {
    explicit Tracking(All<Participant> participants) : heard("heard", participants) {}

    Array<Participant, Var<bool>> heard;
    Var<Entry> unlogged{"unlogged"};
  };

  struct Transaction {
    explicit Transaction(All<Participant> participants) : memory(participants) {}

    Message request{"request"};
    Message commit{"commit"};
    Message abort{"abort"};
    Var<bool> acknowledged{"acknowledged"};  // To the client, as committed.
    Resettable<Tracking> memory;
  };

  explicit Cluster(Shape shape)
      : followers(option("replicas", "Of the coordinator, and of each participant", 1,
                         {1, shape.most_replicas}) -
                  1),
        coordinator("coordinator", followers, transactions, shape.records_each - 1, coarse),
        site("participant", participants, *this, shape) {}

  [[nodiscard]] const Group& group_of(Participant p) const {
    return p ? site[p].log.group() : coordinator.group();
  }
  // The coordinator's last word, logged or not.
  [[nodiscard]] Entry decision(Txn t) const {
    const Entry unlogged = txn[t].memory.unlogged;
    return unlogged != Entry::None ? unlogged : coordinator.written(t);
  }
  [[nodiscard]] bool heard_all(Txn t) const {
    return all(participants, [&](Participant p) { return txn[t].memory.heard[p].get(); });
  }
  [[nodiscard]] bool committed_everywhere(Txn t) const {
    return all(participants,
               [&](Participant p) { return site[p].log.durable(t) == Entry::Commit; });
  }

  // A step that takes in a message. It has to happen only while the sender is there to repeat it.
  template <class Effect>
  void receive(ActionName action, Participant from, Participant to, bool guard,
               const Effect& effect) {
    const Group& receiver = group_of(to);
    step(action, receiver.name, guard && receiver.leading() && network.connected(from, to), [&] {
      fair_if(group_of(from).leading());
      effect();
    });
  }

  void begin_step(Txn t, const char* wording) {
    may("begin", "coordinator", coordinator.group().leading() && !txn[t].request.sent(), [&] {
      say(wording, t);
      txn[t].request.send();
    });
  }

  [[nodiscard]] bool can_lock(Participant p, Txn t) const {
    return txn[t].request.sent() && site[p].log.written(t) == Entry::None &&
           !site[p].locks.holds_any(t) && site[p].locks.free_for(t, kTheLock);
  }

  void receive_vote_step(Participant p, Txn t, Vote vote, bool collecting) {
    receive("receive-vote", p, kCoordinator,
            collecting && site[p].vote[t] == vote && !txn[t].memory.heard[p], [&] {
              say("hears '{}' from {} for {}", vote, p, t);
              receives(site[p].vote[t], vote == Vote::Yes ? "yes" : "locked");
              txn[t].memory.heard[p] = true;
            });
  }

  // A successor, or a restarted node, retakes the locks of what is in doubt before it serves.
  void fault_steps(bool relock = true) {
    network.steps();
    coordinator.steps(
        faults,
        [&] {
          for (const Txn t : transactions) txn[t].memory.reset();
        },
        [] {});
    for (const Participant p : participants) {
      Site& self = site[p];
      self.log.steps(
          faults, [&] { self.locks.reset(); },
          [&] {
            for (const Txn t : transactions) {
              if (!relock || !self.in_doubt(t)) continue;
              say("retakes the lock of {}", t);
              self.locks.take(t, kTheLock);
            }
          });
    }
  }

  All<Participant> participants{
      option("participants", "Nodes that every transaction writes to", 2, {1, 32})};
  All<Txn> transactions{option("transactions", "All of which conflict", 1, {1, 32})};
  All<Follower> followers;
  bool coarse = followers.size() > 0 && coarsened();
  Faults faults{0};
  Network<Participant> network{participants};

  ReplicatedLog<Txn> coordinator;
  Array<Participant, Site> site;
  Array<Txn, Transaction> txn{"transaction", transactions, participants};
};

}  // namespace tsafe
