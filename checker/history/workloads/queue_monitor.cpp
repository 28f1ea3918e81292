// Inserting late and removing early never hurts a queue. So a value counts as queued only from its
// insertion's return, and goes as soon as its removal is called and nothing surely precedes it. The
// order of the removals then gives that of the insertions.
#include <algorithm>
#include <deque>
#include <queue>

#include "checker/history/workloads/items.h"
#include "checker/history/workloads/schedule.h"

namespace tsafe {
namespace {

class QueueMonitor {
 public:
  QueueMonitor(const Problem& problem, const Items& items, bool ordered)
      : problem_(problem),
        items_(items.items),
        ordered_(ordered),
        item_of_(problem.size(), kNoTask),
        done_(problem.size()) {
    for (std::uint32_t item = 0; item < items_.size(); ++item) {
      item_of_[items_[item].insert] = item;
      if (items_[item].remove != kNoTask) item_of_[items_[item].remove] = item;
    }
  }

  Decision run() {
    TaskId called = 0;
    for (const TaskId returning : problem_.known_by_return()) {
      for (; called < problem_.size() && problem_[called].call < problem_[returning].ret; ++called)
        call(called);
      if (done_[returning] != 0) continue;
      if (problem_[returning]->function == Remove) return {.culprit = returning};
      queued_.push_back(item_of_[returning]);
      if (items_[queued_.back()].remove == kNoTask) {
        orphans_.push_back(queued_.back());
      } else {
        ++awaited_;
      }
      advance(problem_[returning].ret);
    }
    for (const std::uint32_t item : queued_) {
      if (!gone(item)) insert(item);
    }
    return schedule_.decision();
  }

 private:
  [[nodiscard]] bool gone(std::uint32_t item) const { return done_[items_[item].insert] != 0; }
  [[nodiscard]] const Task& insertion(std::uint32_t item) const {
    return problem_[items_[item].insert];
  }

  void call(TaskId task) {
    const Instant now = problem_[task].call;
    if (const std::uint32_t item = item_of_[task]; item != kNoTask) {
      const auto [insert, remove] = items_[item];
      if (remove != kNoTask && std::max(insert, remove) == task) removable_.push(item);
    } else if (problem_[task]->function == Remove) {
      (problem_[task].known() ? empties_ : spare_).push_back(task);
    }
    advance(now);
  }

  bool is_empty() {
    while (!queued_.empty() && gone(queued_.front())) queued_.pop_front();
    return queued_.empty();
  }

  bool at_front(std::uint32_t item) {
    return !ordered_ || is_empty() || insertion(queued_.front()).ret > insertion(item).call;
  }

  void insert(std::uint32_t item) {
    const Instant point = std::max(floor_, insertion(item).call);
    if (ordered_) floor_ = point;
    schedule_.place(items_[item].insert, point);
  }

  void remove(std::uint32_t item, TaskId removal, Instant now) {
    insert(item);
    schedule_.place(removal, now);
    done_[items_[item].insert] = done_[removal] = 1;
  }

  // An unordered queue spends unknown removals only to become empty.
  [[nodiscard]] bool should_spend() {
    if (orphans_.empty() || spare_.empty()) return false;
    if (ordered_) return at_front(orphans_.front());
    return !empties_.empty() && awaited_ == 0 && spare_.size() >= orphans_.size();
  }

  void advance(Instant now) {
    for (;;) {
      if (!removable_.empty() && at_front(removable_.top())) {
        if (insertion(removable_.top()).ret <= now) --awaited_;
        remove(removable_.top(), items_[removable_.top()].remove, now);
        removable_.pop();
      } else if (should_spend()) {
        remove(orphans_.front(), spare_.front(), now);
        orphans_.pop_front();
        spare_.pop_front();
      } else {
        break;
      }
    }
    for (; !empties_.empty() && is_empty(); empties_.pop_front()) {
      schedule_.place(empties_.front(), floor_ = now);
      done_[empties_.front()] = 1;
    }
  }

  const Problem& problem_;
  const std::vector<Item>& items_;
  bool ordered_;
  std::vector<std::uint32_t> item_of_;
  TaskSet done_;
  Schedule schedule_;
  Instant floor_ = 0;  // No further insertion can come before it.

  std::deque<std::uint32_t> queued_;  // By the insertion's return. Some are gone already.
  std::deque<std::uint32_t> orphans_;
  std::size_t awaited_ = 0;  // Queued values that are no orphans.
  std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> removable_;
  std::deque<TaskId> empties_;
  std::deque<TaskId> spare_;
};

}  // namespace

Decision monitor_queue(const Problem& problem, const Items& items, bool ordered) {
  return QueueMonitor(problem, items, ordered).run();
}

}  // namespace tsafe
