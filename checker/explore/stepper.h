// Runs a model's steps. Variables read and write one packed working state directly. After each
// effect the stepper keeps that state as a successor and restores the original.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "checker/budget.h"
#include "checker/explore/packing.h"
#include "checker/explore/timeline.h"
#include "checker/ids.h"
#include "traces/trace.h"

namespace tsafe {

class Cell;

// A string literal, hashed at compile time to the place of its counter.
struct ActionName {
  static constexpr std::size_t kSlots = 1024;

  consteval ActionName(const char* name) : text(name) {
    Word hash = 0;
    for (const char* c = name; *c != 0; ++c) hash = scramble(hash + static_cast<Word>(*c));
    slot = (hash >> 32) % kSlots;
  }

  const char* text;
  std::size_t slot = 0;
};

// Who takes a step: "coordinator", a writer, or a follower of a shard.
class Actor {
 public:
  Actor(const char* name) : nouns_{name, nullptr} {}
  template <AnyId I>
  Actor(I id) : nouns_{I::kind.noun, nullptr}, numbers_{number_of(id), -1} {}
  template <AnyId I>
  Actor(Actor group, I member)
      : nouns_{group.nouns_[0], I::kind.noun}, numbers_{group.numbers_[0], number_of(member)} {}

  [[nodiscard]] std::string name() const;
  // These two tell most actors apart, alike in every process.
  [[nodiscard]] const char* noun() const { return nouns_[0]; }
  [[nodiscard]] int number() const { return 64 * numbers_[0] + numbers_[1]; }
  // By address, which is quick. Actors that differ may still have the same name.
  bool operator==(const Actor&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Actor& actor) {
    return Hash::combine(std::move(hash), static_cast<const void*>(actor.nouns_[0]),
                         actor.numbers_[0], actor.numbers_[1]);
  }

 private:
  template <AnyId I>
  static int number_of(I id) {
    return raw_index(id) + (I::kind.naming == Naming::FromOne ? 1 : 0);
  }

  std::array<const char*, 2> nouns_;
  std::array<int, 2> numbers_{-1, -1};
};

struct Move {
  const char* action;
  Actor actor;
  bool fair;
  bool seldom = false;
};

// Present while a counterexample is told.
struct Narration {
  // Of the running step.
  struct Notes {
    std::vector<std::string> clauses;
    std::vector<std::pair<const Cell*, std::string>> received;
    std::vector<Told> told;
    std::vector<Span> spans;
  };

  Notes notes;
  std::vector<int> concrete_times;  // By timestamp code.
  int true_time = 0;
  bool has_clock = false;
  std::function<std::string(const std::function<bool()>&)> since;
};

class Stepper {
 public:
  struct Tally {
    const char* action = nullptr;
    std::uint64_t fired = 0;
  };

  // Sees each successor as it is kept.
  using Observer = std::function<void(const Move&)>;

  // Narrows a state's successors down.
  struct Guide {
    std::function<bool(const Move&, int call)> wants;
    // If set, each effect runs once, with these choices.
    std::function<int(std::size_t place, int alternatives)> choose;
    // If set, sees the action of every step, whatever its guard.
    std::function<void(const char*)> meets;
  };

  // The engine's side.

  void resize(std::size_t width);
  void observe(Observer observer);
  // For the next state, and only with an observer.
  void follow(const Guide* guide) {
    guide_ = guide;
    call_ = 0;
  }
  // Of the step that the observer sees, under a guide.
  [[nodiscard]] int call() const { return call_; }
  [[nodiscard]] std::vector<int> choices() const;
  void forget_with(std::function<void()> forget);

  [[nodiscard]] std::size_t width() const { return state_.size(); }
  Word* state() { return state_.data(); }
  void load(const Word* state) {
    origin_ = state;
    first_word_ = state[0];
    timeline.begin_state();
    restore();
  }
  [[nodiscard]] bool unchanged() const { return same_words(state_.data(), origin_, width()); }

  // Throws ModelError, unless all is as it should be between two effects.
  void require_unchanged() const;

  // The successors since the last clear(), end to end. Self-loops are left out.
  std::span<Word> successors() { return {buffer_.data(), next_}; }
  void clear() { next_ = buffer_.data(); }
  // Drops what is left of a step that an exception ended.
  void abandon();
  [[nodiscard]] std::span<const Tally> tallies() const { return tallies_; }

  const Budget* budget = nullptr;  // Asked when one state has very many successors.
  Timeline timeline;
  Narration* narration = nullptr;
  std::uint64_t milestones = 0;  // A bit for each that a step has reached, by property number.

  // The model's side.

  Tally& tally(ActionName name) {
    Tally& home = tallies_[name.slot];
    if (home.action == name.text) [[likely]] {
      return home;
    }
    return find_tally(name);
  }

  // Ends one run of an effect. True if it made choices that have more alternatives.
  [[gnu::always_inline]] bool finish(Tally& tally, Actor actor, bool fair) {
    if (!plain_) [[unlikely]] {
      return finish_any({tally.action, actor, fair}, tally);
    }
    ++tally.fired;
    Word& word = state_[0];
    *next_ = word;
    next_ += word != first_word_ ? 1 : 0;
    word = first_word_;
    if (next_ == last_) [[unlikely]] {
      grow();
    }
    return false;
  }

  int choose(int alternatives);
  Time choose_time(Time from, Time until);
  void discard() { mark().discarded = true; }
  void make_unfair() { mark().unfair = true; }
  void make_seldom() { seldom_ = true; }
  void reach(int property) { mark().milestones |= std::uint64_t{1} << property; }

 private:
  struct Choice {
    int taken;
    int alternatives;
  };
  // What the running effect has said about itself.
  struct Marks {
    bool discarded = false;
    bool unfair = false;
    std::uint64_t milestones = 0;
    std::size_t choices = 0;
  };

  void restore() {
    state_[0] = first_word_;
    copy_words(origin_ + 1, state_.data() + 1, width() - 1);
  }
  Marks& mark() {
    plain_ = false;
    return marks_;
  }
  Tally& find_tally(ActionName name);
  bool finish_any(const Move& move, Tally& tally);
  void keep(Move move);
  bool next_alternative();
  void update_plain();
  void grow();

  State state_;
  const Word* origin_ = nullptr;
  Word first_word_ = 0;
  bool plain_ = false;  // One word, and nothing to do after the effect but to keep it.
  bool usually_plain_ = false;

  std::vector<Word> buffer_;
  Word* next_ = nullptr;
  Word* last_ = nullptr;

  Marks marks_;
  std::vector<Choice> choices_;
  std::size_t alternatives_ = 0;  // That the running effect has had so far.
  Observer observer_;
  const Guide* guide_ = nullptr;
  int call_ = 0;
  bool seldom_ = false;
  Tally uncounted_;
  std::function<void()> forget_;
  std::array<Tally, ActionName::kSlots> tallies_{};
};

// That of the model that this thread is running.
inline constinit thread_local Stepper* running = nullptr;

}  // namespace tsafe
