// TrueTime: TT.now() gives any interval [earliest, latest] that contains true time, independently
// on each call and node.
//
// With `--epsilon any` the interval has no bound, and true time is known only by its order among
// the timestamps. It then moves only when a wait forces it: every `latest` that a later true time
// allows, an earlier one allows too. With a number, time is an ordinary bounded integer.
#pragma once

#include <optional>

#include "checker/explore/model.h"

namespace tsafe {

class TrueTime {
 public:
  TrueTime() : TrueTime(0, false) {}
  // `timestamps` is how many distinct ones the model's state can hold, which saves bits. With
  // `drifts`, true time also moves by itself.
  TrueTime(int timestamps, bool drifts);

  void steps();

  // Each of these calls TT.now().
  Time latest();
  Time earliest();
  // Ends the wait for `earliest > time`. Makes no step if it cannot end yet.
  void wait_past(Time time);

  // For forget(), once nothing will call latest() or earliest() again.
  void forget() {
    if (!epsilon_) passed_.reset();
  }

  // Any timestamp that true time has passed.
  [[nodiscard]] Time past() const { return choose_time(Time(), passed_); }

  // A sample of `latest` that serves only as a lower bound needs no choice, since the least one
  // allows all that any other does. It lies just after this.
  [[nodiscard]] Time before_latest() const;
  // Words for an interval that such a sample could have been, given a timestamp that obeyed it.
  [[nodiscard]] std::string sampled(Time before_latest, Time timestamp) const;

 private:
  [[nodiscard]] int now() const { return passed_.get().code() + 1; }  // In ticks.
  [[nodiscard]] int error(bool faulty) const { return faulty ? *epsilon_ + 1 : 0; }

  std::optional<int> epsilon_ =
      option("epsilon", "Bound on clock error, in ticks; `any` covers every bound at once", "any",
             {0, 20});
  std::optional<int> horizon_ = option(
      "horizon", "With a number for --epsilon, the last tick; `auto` is 4", "auto", {1, 100});
  bool slow_ = bug("clock-slow", "True time may lie after the interval");
  bool fast_ = bug("clock-fast", "True time may lie before the interval");
  bool drifts_;
  int last_tick_ = horizon_.value_or(4);

  Var<Time> passed_{"passed"};  // True time lies just after it.
};

}  // namespace tsafe
