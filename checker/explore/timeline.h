// Timestamps. A protocol only compares, copies and maximises them, so only their order matters: a
// state stores each as its rank among those that the state holds, a new one takes any rank or any
// gap between two, and the state is renumbered after the step. Time then needs no horizon.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <vector>

#include "checker/explore/packing.h"

namespace tsafe {

class Time {
 public:
  constexpr Time() = default;  // The origin, before every other timestamp.

  // These three are bounds: they can be compared, but not stored.
  static constexpr Time never() { return {~0U >> kCodeBits, kNoCode}; }
  friend constexpr Time just_after(Time time) { return {time.position() + 1, kNoCode}; }
  friend constexpr Time just_before(Time time) { return {time.position() - 1, kNoCode}; }

  friend constexpr bool operator==(Time a, Time b) { return a.value_ == b.value_; }
  friend constexpr auto operator<=>(Time a, Time b) { return a.value_ <=> b.value_; }
  friend constexpr Time later(Time a, Time b) { return a < b ? b : a; }
  friend constexpr Time earlier(Time a, Time b) { return a < b ? a : b; }

  // For an integer clock.
  static constexpr Time tick(int number) { return {number * kSpacing, number * 1U}; }
  [[nodiscard]] constexpr int code() const { return static_cast<int>(value_ & kNoCode); }

  static constexpr unsigned kCodeBits = 8;
  static constexpr unsigned kNoCode = (1U << kCodeBits) - 1;

 private:
  friend class Timeline;

  // Ranks stand this far apart, so that a step can add timestamps between them while those that
  // it already holds in local variables stay valid.
  static constexpr unsigned kSpacing = 1U << 14;

  constexpr Time(unsigned position, unsigned code) : value_(position << kCodeBits | code) {}
  [[nodiscard]] constexpr unsigned position() const { return value_ >> kCodeBits; }

  std::uint32_t value_ = 0;  // The position orders it. The code is what a variable stores.
};

class Timeline {
 public:
  static constexpr int kMostCodes = Time::kNoCode;

  Timeline();
  // With `ticks`, codes are plain integers below `codes`, and nothing is renumbered.
  void configure(std::vector<Field> fields, int codes, bool ticks);

  [[nodiscard]] bool renumbers() const { return !ticks_ && !fields_.empty(); }
  [[nodiscard]] Time decode(std::uint32_t code) const { return by_code_[code]; }

  void begin_state() { ranks_ = 0; }

  // The choices for a new timestamp between two bounds, in a step from `state`.
  struct Choices {
    int first = 0;
    int count = 0;
  };
  Choices choices(const Word* state, Time from, Time until);
  Time take(int choice);

  // Gives the timestamps that a step from `before` left in `after` consecutive ranks.
  void renumber(const Word* before, Word* after);
  // Discards the timestamps that the step added.
  void end_step() {
    if (!order_.empty()) discard_order();
  }

  // What the last renumbering saw: every code in order, and whether it was still held. Empty if
  // nothing needed renumbering.
  struct Point {
    int code;
    bool added;
    bool kept;
  };
  [[nodiscard]] std::vector<Point> points() const;

 private:
  void find_order(const Word* state);
  void discard_order();

  std::vector<Field> fields_;
  std::vector<Word> masks_;  // By word, the bits that hold timestamps.
  int codes_ = 0;
  bool ticks_ = false;
  std::array<Time, kMostCodes + 1> by_code_;

  std::vector<Time> order_;  // The state's timestamps and the added ones. Filled on demand.
  int ranks_ = 0;            // Zero until it is needed.
  std::array<bool, kMostCodes + 1> held_{};
};

}  // namespace tsafe
