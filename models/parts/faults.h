// Crashes and kills.
#pragma once

#include "checker/explore/model.h"

namespace tsafe {

// How many faults a run may still have.
struct Faults {
  explicit Faults(int default_crashes)
      : crashes(option("crashes", "Times that a node loses its memory and restarts",
                       default_crashes, {0, 64})),
        kills(option("kills", "Nodes that stop for good", 0, {0, 64})) {
    crashes_left = crashes;
    kills_left = kills;
  }

  const int crashes;
  const int kills;
  Var<int> crashes_left{"crashes_left", Range{0, crashes}};
  Var<int> kills_left{"kills_left", Range{0, kills}};
};

enum class Health { Up, Crashed, Killed };

// One node, as far as faults go.
struct Process {
  [[nodiscard]] bool up() const { return health == Health::Up; }

  template <class LoseMemory>
  void steps(Actor self, Faults& faults, bool may_crash, const LoseMemory& lose_memory) {
    if (faults.crashes > 0) {
      may("crash", self, may_crash && up() && faults.crashes_left > 0, [&] {
        say("crashes");
        faults.crashes_left -= 1;
        health = Health::Crashed;
        lose_memory();
      });
      step("restart", self, health == Health::Crashed, [&] {
        say("restarts");
        health = Health::Up;
      });
    }
    if (faults.kills > 0) {
      may("kill", self, up() && faults.kills_left > 0, [&] {
        say("stops for good");
        faults.kills_left -= 1;
        health = Health::Killed;
        lose_memory();
      });
    }
  }

  Var<Health> health{"health"};
};

}  // namespace tsafe
