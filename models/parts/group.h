// The replicas of one log: a leader and its followers. Replicas are named by their role, so a
// follower that takes over changes places with the old leader.
#pragma once

#include "checker/explore/model.h"
#include "models/parts/faults.h"

namespace tsafe {

using Follower = Node<"follower">;

struct Replica : Process {
  explicit Replica(Range positions) : prefix("prefix", positions) {}

  Var<int> prefix;  // How much of the log it has worked through. Durable.
};

class Group {
 public:
  Group(Actor name, All<Follower> followers, Range positions)
      : name(name), leader(positions), follower("follower", followers, positions) {
    leading_ = true;
  }

  // False from the leader's failure until a successor has taken over.
  [[nodiscard]] bool leading() const { return leading_; }
  [[nodiscard]] bool can_append() const { return leading() && majority_up(); }
  [[nodiscard]] int majority() const { return (follower.ids().size() + 1) / 2 + 1; }
  [[nodiscard]] bool majority_up() const {
    const int up = count(follower.ids(), [&](Follower f) { return follower[f].up(); });
    return up + (leader.up() ? 1 : 0) >= majority();
  }

  // A follower keeps nothing in memory that matters, so its crash is only a delay, and a model may
  // leave it out.
  template <class LoseMemory>
  void fault_steps(Faults& faults, bool followers_crash, const LoseMemory& lose_memory) {
    leader.steps(name, faults, true, [&] {
      leading_ = false;
      lose_memory();
    });
    for (const Follower f : follower.ids()) {
      follower[f].steps({name, f}, faults, followers_crash, [] {});
    }
  }

  // Any live replica may succeed, the restarted leader included. `recover` gets the follower that
  // the old leader has become, or nobody.
  template <class Recover>
  void takeover_steps(const Recover& recover) {
    const bool vacant = !leading() && majority_up();
    step("take-over", name, vacant && leader.up(), [&] {
      say(follower.ids().size() == 0 ? "recovers from its log" : "is elected again");
      leading_ = true;
      recover(Follower());
    });
    for (const Follower f : follower.ids()) {
      step("take-over", {name, f}, vacant && follower[f].up(), [&] {
        say("takes over, and the old leader is now {}", f);
        exchange(leader.health, follower[f].health);
        exchange(leader.prefix, follower[f].prefix);
        leading_ = true;
        recover(f);
      });
    }
  }

  const Actor name;
  Replica leader;
  Array<Follower, Replica> follower;

 private:
  template <class T>
  static void exchange(Var<T>& a, Var<T>& b) {
    const T old = a;
    a = b;
    b = old;
  }

  Var<bool> leading_{"leading"};
};

}  // namespace tsafe
