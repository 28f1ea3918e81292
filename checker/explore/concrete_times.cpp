#include "checker/explore/concrete_times.h"

#include <algorithm>

namespace tsafe {

void ConcreteTimes::add_step(const std::vector<Timeline::Point>& points, int passed) {
  std::vector<Instant> by_code = by_rank_.back();
  by_code.resize(std::max(by_code.size(), points.size()));
  // A new instant goes as late as it can: just before the next one that the state holds.
  auto next = order_.end();
  for (std::size_t i = points.size(); i-- > 0;) {
    const Timeline::Point* const point = &points[i];
    if (point->added) {
      by_code[point->code] = static_cast<Instant>(order_.size());
      next = order_.insert(next, by_code[point->code]);
    } else {
      next = std::find(order_.begin(), order_.end(), by_code[point->code]);
    }
  }
  std::vector<Instant> by_rank;
  for (const Timeline::Point& point : points) {
    if (point.kept) by_rank.push_back(by_code[point.code]);
  }
  by_rank_.push_back(points.empty() ? by_code : by_rank);
  steps_.push_back({by_code, passed < 0 ? -1 : by_rank_.back()[passed]});
}

// Each step takes one unit of true time, and instants leave room for the steps between them.
void ConcreteTimes::assign_numbers() {
  numbers_.resize(order_.size());
  int next = 0;
  for (const Instant instant : order_) {
    numbers_[instant] = next++;
    for (Step& step : steps_) {
      if (step.passed == instant) step.true_time = next++;
    }
  }
}

std::vector<int> ConcreteTimes::numbers_of(const std::vector<Instant>& instants) const {
  std::vector<int> numbers;
  numbers.reserve(instants.size());
  for (const Instant instant : instants) numbers.push_back(numbers_[instant]);
  return numbers;
}

std::vector<int> ConcreteTimes::during(std::size_t step) const {
  return numbers_of(steps_[step].by_code);
}

std::vector<int> ConcreteTimes::after(std::size_t steps) const {
  return numbers_of(by_rank_[steps]);
}

}  // namespace tsafe
