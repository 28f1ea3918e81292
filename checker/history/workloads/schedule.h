// How monitors build a linearization: each task gets a point inside its interval.
#pragma once

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <vector>

#include "checker/history/workload.h"

namespace tsafe {

class Schedule {
 public:
  // Just after the instant. Tasks at the same one go by `turn`, and then in the order given.
  void place(TaskId task, Instant after, std::int64_t turn = 0) {
    points_.push_back({after, task, turn});
  }

  Decision decision() {
    std::stable_sort(points_.begin(), points_.end(), [](const Point& a, const Point& b) {
      return std::tie(a.after, a.turn) < std::tie(b.after, b.turn);
    });
    Decision decision{.linearizable = true};
    decision.order.reserve(points_.size());
    for (const Point& point : points_) decision.order.push_back(point.task);
    return decision;
  }

 private:
  struct Point {
    Instant after;
    TaskId task;
    std::int64_t turn;
  };

  std::vector<Point> points_;
};

}  // namespace tsafe
