// A linearization under construction, and the moves that extend it.
//
// Nothing is linearized until a return forces it, and only the tasks under way are remembered. An
// observer that matches the state is applied at once. Of equal tasks, the one that returns first is
// taken.
//
// Overwrites allow more laziness. They cut a linearization into runs that do not affect each other,
// so a run that is soon overwritten need not be guessed in advance: when one of its tasks returns,
// the whole run can still be slipped in just before the latest overwrite, provided that its tasks
// had been called by then. Such a run is "backdated".
#pragma once

#include <cstdint>
#include <vector>

#include "checker/history/pending.h"
#include "checker/history/unknown_pool.h"

namespace tsafe {

// Backdating leaves one case open: which of several equal unknown tasks a backdated run gets.
enum class Care {
  Cautious,    // Never finds a false linearization.
  Optimistic,  // Never misses a true one.
  Thorough,    // Neither, by also trying every move that laziness would spare.
};

class Linearizer {
 public:
  enum class Mode : std::uint8_t {
    Plain,
    Opened,  // An overwrite was linearized early, for the sake of the returning task.
    Backdating,
  };

  struct Config {
    Object::State state = 0;
    Object::State resumed = 0;  // The state to go back to after backdating.
    std::uint32_t position = 0;
    Instant overwritten = 0;  // When the latest overwrite was linearized.
    UnknownPool::Account account = UnknownPool::kNothingSpent;
    Mode mode = Mode::Plain;
  };

  struct Move {
    enum class Kind : std::uint8_t { Now, Backdate, Resume, Skip };
    TaskId task = kNoTask;
    Kind kind = Kind::Now;
  };

  Linearizer(const Problem& problem, Object& object, Care care);

  [[nodiscard]] const Config& config() const { return config_; }
  // A bit for each slot whose task is linearized.
  [[nodiscard]] const std::vector<std::uint64_t>& done() const { return done_; }
  [[nodiscard]] bool finished() const { return config_.position == pending_.end(); }
  [[nodiscard]] const Pending& pending() const { return pending_; }
  [[nodiscard]] const UnknownPool& pool() const { return pool_; }
  // Whether the open case has come up, so that Care has made a difference.
  [[nodiscard]] bool guessed() const { return guessed_; }

  // Goes back to the start. From then on it records into `order`, if that is given.
  void restart(Linearization* order = nullptr);
  template <class Bits>
  void restore(const Config& config, Bits bits) {
    config_ = config;
    for (std::uint64_t& word : done_) word = *bits++;
    pending_.move_to(config.position);
    pool_.select(config.account);
  }

  // The most promising first. Usual moves take known tasks only; reserve moves are all the rest.
  void usual_moves(std::vector<Move>& moves);
  void reserve_moves(std::vector<Move>& moves);
  [[nodiscard]] bool has_reserve() const { return thorough_ || !pool_.empty(); }
  void make(Move move);

 private:
  void add_moves(bool with_unknown, std::vector<Move>& moves);
  void add_runs(Move::Kind kind, std::vector<Move>& moves);
  void add_every_move(std::vector<Move>& moves);
  void offer(TaskId task, Move::Kind kind, bool for_first, std::vector<Move>& moves);
  void gather(Instant instant, bool with_unknown);
  bool available(TaskId task, Instant instant);
  [[nodiscard]] bool follows_its_process(TaskId task, bool backdated) const;

  void record(TaskId task);
  void settle();
  void observe(TaskId task);
  [[nodiscard]] bool backdating() const { return config_.mode == Mode::Backdating; }
  [[nodiscard]] TaskId returning() const { return pending_.tasks().front(); }
  [[nodiscard]] bool is_done(TaskId task) const {
    const std::uint32_t slot = pending_.slot_of(task);
    return (done_[slot / 64] >> slot % 64 & 1) != 0;
  }
  void toggle(TaskId task) {
    const std::uint32_t slot = pending_.slot_of(task);
    done_[slot / 64] ^= std::uint64_t{1} << slot % 64;
  }

  const Problem& problem_;
  Object& object_;
  std::vector<Effect> effects_;
  Pending pending_;
  UnknownPool pool_;
  bool chained_;
  bool optimistic_;
  bool thorough_;
  bool guessed_ = false;

  Config config_;
  std::vector<std::uint64_t> done_;

  std::vector<TaskId> waiting_;
  std::vector<TaskId> on_offer_;
  Linearization* order_ = nullptr;
  std::size_t overwrite_place_ = 0;  // In the order.
};

}  // namespace tsafe
