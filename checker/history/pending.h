// The known tasks that are under way just before one of a problem's returns. A position counts the
// returns before that one.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "checker/history/problem.h"

namespace tsafe {

class Pending {
 public:
  explicit Pending(const Problem& problem);

  [[nodiscard]] std::uint32_t end() const { return static_cast<std::uint32_t>(by_return_.size()); }
  [[nodiscard]] TaskId returning_at(std::uint32_t position) const { return by_return_[position]; }

  // Tasks that overlap have different slots, so a search state needs only a bit a slot.
  [[nodiscard]] std::uint32_t slot_count() const { return slot_count_; }
  [[nodiscard]] std::uint32_t slot_of(TaskId task) const { return slots_[task]; }

  [[nodiscard]] std::uint32_t position() const { return position_; }
  [[nodiscard]] Instant instant() const { return problem_[by_return_[position_]].ret; }
  // By return, so the first is the one that returns here.
  [[nodiscard]] std::span<const TaskId> tasks() const { return tasks_; }
  // Every task below this is called before the instant.
  [[nodiscard]] TaskId called() const { return called_; }

  void move_to(std::uint32_t position);

 private:
  void admit_calls();

  const Problem& problem_;
  std::vector<TaskId> by_return_;
  std::vector<std::uint32_t> slots_;
  std::uint32_t slot_count_ = 0;

  std::uint32_t position_ = 0;
  TaskId called_ = 0;
  std::vector<TaskId> tasks_;
};

}  // namespace tsafe
