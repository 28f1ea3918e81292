#include "checker/explore/shorten.h"

#include <bit>

#include "checker/halving.h"

namespace tsafe {
namespace {

constexpr std::int64_t kMostStepsTried = 400'000;

// A step that may be taken from another state than it first was.
struct Intent {
  Turn turn;
  State changed;  // An actor may take one action for several things: this tells which.
};
using Plan = std::vector<Intent>;

class Shortener {
 public:
  Shortener(Walker& walker, const Run& run, int property, const Budget& budget)
      : walker_(walker), property_(property), budget_(budget), untimed_(walker.instance().width()) {
    for (const Variable& variable : walker.model().variables) {
      if (!variable.domain.time) variable.field.set(untimed_.data(), variable.field.mask);
    }
    const std::vector<State> states = walker.states_of(run);
    for (std::size_t i = 0; i < run.size(); ++i)
      plan.push_back({run[i], changes(states[i], states[i + 1])});
  }

  void run() {
    for (std::size_t before = plan.size() + 1; std::exchange(before, plan.size()) > size();) {
      drop_steps();
      lower_choices();
      drop_steps();
      if (size() == 0) return;
    }
  }

  Plan plan;

 private:
  [[nodiscard]] std::size_t size() const {
    budget_.check();
    return effort_ > 0 ? plan.size() : 0;
  }

  void drop_steps() {
    drop_by_halves([&] { return size(); },
                   [&](std::ptrdiff_t begin, std::ptrdiff_t end) {
                     Plan fewer = plan;
                     fewer.erase(fewer.begin() + begin,
                                 fewer.begin() + std::min(end, std::ssize(plan)));
                     return try_plan(fewer, false) || (end - begin == 1 && try_plan(fewer, true));
                   });
  }

  // Lower choices mean fewer keys, and so fewer steps.
  void lower_choices() {
    for (std::size_t step = 0; step < size(); ++step) {
      for (std::size_t place = 0; step < size() && place < plan[step].turn.choices.size();
           ++place) {
        const int chosen = plan[step].turn.choices[place];
        // Alternative n of a subset has the members of n + 1: try each alone, then without each.
        std::vector<int> lower;
        for (int bit = 1; bit <= chosen; bit *= 2) lower.push_back(bit - 1);
        for (int bit = 1; bit <= chosen; bit *= 2) {
          if (((chosen + 1) & bit) != 0) lower.push_back(chosen - bit);
        }
        Plan plainer = plan;
        any(lower, [&](int choice) {
          return plainer[step].turn.choices[place] = choice, try_plan(plainer, false);
        });
      }
    }
  }

  static State changes(const State& before, State after) {
    for (std::size_t i = 0; i < after.size(); ++i) after[i] ^= before[i];
    return after;
  }

  // Steps that are no longer possible are skipped. With fewer timestamps about, a choice among them
  // means something else, so `afresh` varies those that may be such.
  bool try_plan(const Plan& wanted, bool afresh) {
    Plan taken;
    State state = walker_.instance().initial_state();
    for (const Intent& intent : wanted) {
      --effort_;
      std::pair best(-1, 0);
      State after;
      const Move& move = intent.turn.move;
      const std::vector<int>& choices = intent.turn.choices;
      walker_.successors(
          state,
          {[&](const Move& other, int) {
             return other.action == move.action && other.actor == move.actor;
           },
           [&](std::size_t place, int alternatives) {
             const int chosen = place < choices.size() ? choices[place] : 0;
             return std::clamp(chosen - (afresh && place == 0 ? 2 : 0), 0, alternatives - 1);
           }},
          [&](const Turn& turn, const State& next) {
            const State changed = changes(state, next);
            std::pair likeness(0, 0);
            for (std::size_t i = 0; i < changed.size(); ++i) {
              likeness.first += std::popcount(changed[i] & intent.changed[i] & untimed_[i]);
              likeness.second -= std::popcount(changed[i] ^ intent.changed[i]);
            }
            if (likeness <= best) return;
            if (std::exchange(best, likeness).first >= 0) taken.pop_back();
            taken.push_back({turn, changed});
            after = next;
          });
      if (best.first < 0) continue;
      state = std::move(after);
      if (walker_.failing({&property_, 1}, state)) return plan = std::move(taken), true;
    }
    return false;
  }

  Walker& walker_;
  int property_;
  const Budget& budget_;
  State untimed_;  // Renumbering changes the other bits too.
  std::int64_t effort_ = kMostStepsTried;
};

}  // namespace

Run shortened(Walker& walker, Run run, int property, const Budget& budget) {
  Shortener shortener(walker, run, property, budget);
  stop_in([&] { shortener.run(); });
  run.clear();
  for (const Intent& intent : shortener.plan) run.push_back(intent.turn);
  return run;
}

}  // namespace tsafe
