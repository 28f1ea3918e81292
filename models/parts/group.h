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
  Group(Actor name, All<Follower> followers, Range positions, bool coarse = false)
      : name(name), coarse(coarse), leader(positions), follower("follower", followers, positions) {
    leading_ = true;
  }

  // False from the leader's failure until a successor has taken over.
  [[nodiscard]] bool leading() const { return leading_; }
  [[nodiscard]] bool can_append() const { return leading() && majority_up(); }

  [[nodiscard]] bool majority_up() const {
    return majority([](const Replica& replica) { return replica.up(); });
  }
  // Whether kills have left it a majority.
  [[nodiscard]] bool alive() const {
    return majority([](const Replica& replica) { return replica.health != Health::Killed; });
  }

  template <class Test>
  [[nodiscard]] int count(const Test& test) const {
    const int followers =
        tsafe::count(follower.ids(), [&](Follower f) { return test(follower[f]); });
    return followers + (test(leader) ? 1 : 0);
  }
  template <class Test>
  [[nodiscard]] bool majority(const Test& test) const {
    return 2 * count(test) > follower.ids().size() + 1;
  }

  // A follower keeps nothing in memory that matters, so its crash is only a delay, and a model may
  // leave it out.
  template <class LoseMemory>
  void fault_steps(Faults& faults, bool followers_crash, const LoseMemory& lose_memory) {
    leader.steps(name, faults, true, [&] {
      leading_ = false;
      lose_memory();
    });
    // Its death only prevents steps, which no `always` property minds.
    if (coarse) return;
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

  // Why it cannot act, in words.
  [[nodiscard]] std::string trouble() const {
    if (alive()) return sentence("{} is not serving", name);
    return sentence(follower.ids().size() == 0 ? "{} is dead" : "{} has lost its majority", name);
  }

  const Actor name;
  const bool coarse;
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
