// The properties of a commit protocol. They read logs, locks and messages, and never ask which
// protocol or bug produced them.
#pragma once

#include <string>

#include "models/commit/cluster.h"

namespace tsafe {

template <class Participant>
class CommitProperties {
 public:
  explicit CommitProperties(const Cluster<Participant>& cluster) : c(cluster) {
    always("atomicity", "None commits while another aborts, or forgets what it promised",
           [this] { return all(c.transactions, [&](Txn t) { return atomic(t); }); });
    always("durability", "An acknowledged commit survives; a killed node's log still counts",
           [this] { return all(c.transactions, [&](Txn t) { return durable(t); }); });
    always("lock-exclusion", "No participant has two transactions locked or in doubt at once",
           [this] { return all(c.participants, [&](Participant p) { return exclusive(p); }); });
    always_eventually(
        "termination", "Every live participant that locked or prepared decides and unlocks",
        [this] { return all(c.participants, [&](Participant p) { return finished(p); }); });
    reachable("commit", "Every participant commits a transaction", true, [this] {
      return any(c.transactions, [&](Txn t) { return c.committed_everywhere(t); });
    });
  }

 private:
  [[nodiscard]] Participant logged(Txn t, Entry outcome) const {
    return first(c.participants,
                 [&](Participant p) { return c.site[p].log.durable(t) == outcome; });
  }
  [[nodiscard]] bool retains(Participant p, Txn t) const {
    return c.site[p].log.written(t) != Entry::None || c.site[p].locks.holds_any(t);
  }

  [[nodiscard]] bool atomic(Txn t) const {
    const Participant committer = logged(t, Entry::Commit);
    const bool announced = c.txn[t].commit.sent();
    if (!committer && !announced && c.coordinator.durable(t) != Entry::Commit) return true;
    const auto despite = [&](const char* fact, Participant p) {
      const auto name = [](Participant who) { return who ? shown(who) : "the coordinator"; };
      return broken("{} committed {}, but {} {}.", name(committer), t,
                    p == committer ? "it" : name(p), fact);
    };
    if (const Participant p = logged(t, Entry::Abort)) return despite("aborted it", p);
    if (c.txn[t].abort.sent() || c.coordinator.durable(t) == Entry::Abort)
      return despite("aborted it", {});
    if (announced && c.decision(t) == Entry::None)
      return despite("has no record of that any more", {});
    return all(c.participants, [&](Participant p) {
      return c.site[p].vote[t] != Vote::Yes || retains(p, t) ||
             despite("voted yes and now has neither a lock nor a record", p);
    });
  }

  [[nodiscard]] bool durable(Txn t) const {
    if (!c.txn[t].acknowledged) return true;
    return all(c.participants, [&](Participant p) {
      const Entry entry = c.site[p].log.durable(t);
      if (entry == Entry::Commit) return true;
      if (entry != Entry::Abort && retains(p, t) && c.decision(t) == Entry::Commit) return true;
      return broken("{} was acknowledged at {}, but {} can no longer be sure to commit it.", t,
                    when([&] { return c.txn[t].acknowledged.get(); }), p);
    });
  }

  [[nodiscard]] bool claims(Participant p, Txn t) const {
    return c.site[p].locks.holds_any(t) || c.site[p].in_doubt(t);
  }

  [[nodiscard]] bool exclusive(Participant p) const {
    Txn one;
    for (const Txn t : c.transactions) {
      if (!claims(p, t)) continue;
      const auto how = [&](Txn txn) { return c.site[p].in_doubt(txn) ? "prepared" : "locked"; };
      if (one)
        return broken("{} has {} {} and {} {}, and they conflict.", p, one, how(one), t, how(t));
      one = t;
    }
    return true;
  }

  [[nodiscard]] bool finished(Participant p) const {
    const Txn t = first(c.transactions, [&](Txn txn) { return claims(p, txn); });
    if (!t || !c.group_of(p).alive()) return true;
    return narrating() && broken("{} keeps the lock of {} for ever, waiting for the outcome{}.", p,
                                 t, obstacle(t));
  }

  [[nodiscard]] std::string obstacle(Txn t) const {
    if (!c.coordinator.group().alive())
      return sentence(": the {}", c.coordinator.group().trouble());
    for (const Participant p : c.participants) {
      if (!c.group_of(p).alive()) return sentence(": {}", c.group_of(p).trouble());
      const Txn rival = first(c.transactions, [&](Txn txn) { return txn != t && claims(p, txn); });
      if (rival) return sentence(": {} needs {}, which {} has locked", t, p, rival);
    }
    return "";
  }

  const Cluster<Participant>& c;
};

}  // namespace tsafe
