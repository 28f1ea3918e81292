// Gives the timestamps of a run numbers that agree with every comparison that the run made.
#pragma once

#include <cstddef>
#include <vector>

#include "checker/explore/timeline.h"

namespace tsafe {

class ConcreteTimes {
 public:
  // `points` is what the step's renumbering saw. True time lies after the timestamp with rank
  // `passed` in the state that the step leads to; without a clock it is negative.
  void add_step(const std::vector<Timeline::Point>& points, int passed);
  void assign_numbers();

  // Each by code: during a step, and in the state after the first `steps`.
  [[nodiscard]] std::vector<int> during(std::size_t step) const;
  [[nodiscard]] std::vector<int> after(std::size_t steps) const;
  [[nodiscard]] int true_time(std::size_t step) const { return steps_[step].true_time; }

 private:
  using Instant = int;  // Identifies a timestamp through every renumbering.

  struct Step {
    std::vector<Instant> by_code;
    Instant passed;
    int true_time = 0;
  };

  [[nodiscard]] std::vector<int> numbers_of(const std::vector<Instant>& instants) const;

  std::vector<Instant> order_{0};  // All that ever existed.
  std::vector<std::vector<Instant>> by_rank_{{0}};
  std::vector<Step> steps_;
  std::vector<int> numbers_;
};

}  // namespace tsafe
