// A value is surely on the stack from its push's return to its pop's call. Where such spans
// overlap, the stack is never empty, so some one value lies at the bottom throughout: one that can
// be pushed before all of the stretch and popped after it. Take that away, and the same holds of
// the rest.
#include <algorithm>
#include <bit>
#include <numeric>

#include "checker/history/workloads/items.h"
#include "checker/history/workloads/schedule.h"

namespace tsafe {
namespace {

// How many spans cover the gap after each instant, in a segment tree.
class Cover {
 public:
  explicit Cover(const std::vector<int>& depths)
      : leaves_(std::bit_ceil(depths.size() + 1)), least_(2 * leaves_) {
    std::copy(depths.begin(), depths.end(), least_.begin() + static_cast<std::ptrdiff_t>(leaves_));
    for (std::size_t node = leaves_; --node > 0;) lift(node);
  }

  void uncover(std::size_t begin, std::size_t end) {
    for (std::size_t low = begin + leaves_, high = end + leaves_; low < high; low /= 2, high /= 2) {
      if (low % 2 == 1) --least_[low++];
      if (high % 2 == 1) --least_[--high];
    }
    for (std::size_t low = (begin + leaves_) / 2, high = (end - 1 + leaves_) / 2; low > 0;
         low /= 2, high /= 2) {
      lift(low);
      if (high != low) lift(high);
    }
  }

  [[nodiscard]] Instant first_bare(Instant from) const {
    std::size_t node = from + leaves_;
    int depth = 0;
    for (std::size_t above = node; above > 0; above /= 2) depth += least_[above];
    while (depth > 0) {
      for (; node % 2 == 1; node /= 2) depth -= least_[node];
      depth += least_[node + 1] - least_[node];
      ++node;
    }
    while (node < leaves_) node = 2 * node + (least_[2 * node] == 0 ? 0 : 1);
    return static_cast<Instant>(node - leaves_);
  }

 private:
  // Each node holds its least depth, less that of its parent.
  void lift(std::size_t node) {
    const int least = std::min(least_[2 * node], least_[2 * node + 1]);
    least_[2 * node] -= least;
    least_[2 * node + 1] -= least;
    least_[node] += least;
  }

  std::size_t leaves_;
  std::vector<int> least_;
};

// Instants are ranked afresh, since one key's are spread over the whole history.
class StackMonitor {
 public:
  StackMonitor(const Problem& problem, const Items& items, const Budget& budget)
      : problem_(problem),
        items_(items),
        pacer_(budget),
        calls_(problem.size()),
        returns_(problem.size(), kNever) {
    TaskId called = 0;
    for (const TaskId returning : by_return_) {
      for (; called < problem.size() && problem[called].call < problem[returning].ret; ++called)
        calls_[called] = ++end_;
      returns_[returning] = ++end_;
    }
    for (; called < problem.size(); ++called) calls_[called] = ++end_;
    ++end_;
  }

  // Each item's `remove` is the pop that it gets.
  Decision run(const std::vector<Item>& items) {
    Schedule schedule;
    std::vector<Item> spans;
    std::vector<int> depths(end_ + 1);
    for (const Item item : items) {
      if (pop_call(item) < returns_[item.insert] && item.remove != kNoTask) {
        for (const TaskId task : {item.insert, item.remove})
          schedule.place(task, std::max(calls_[item.insert], pop_call(item)));
        continue;
      }
      spans.push_back(item);
      ++depths[returns_[item.insert]];
      --depths[pop_call(item)];
    }
    std::partial_sum(depths.begin(), depths.end(), depths.begin());
    Cover cover(depths);
    for (const TaskId empty : items_.empties) {
      const Instant bare = cover.first_bare(calls_[empty]);
      if (bare >= returns_[empty]) return {.culprit = empty};
      schedule.place(empty, bare);
    }

    std::vector<Item> by_push_return = spans;
    std::sort(by_push_return.begin(), by_push_return.end(),
              [&](Item a, Item b) { return returns_[a.insert] < returns_[b.insert]; });
    TaskSet placed(problem_.size());
    std::vector<Item> pushable;
    auto next = spans.begin();
    std::int64_t turn = 0;
    for (const Item first : by_push_return) {
      const Instant begin = returns_[first.insert];
      for (; next != spans.end() && calls_[next->insert] < begin; ++next) pushable.push_back(*next);
      while (placed[first.insert] == 0) {
        pacer_.tick();
        const Instant end = cover.first_bare(begin);
        const auto bottom = std::find_if(pushable.begin(), pushable.end(), [&](Item item) {
          return returns_[item.insert] < end &&
                 (item.remove == kNoTask || returns_[item.remove] > end);
        });
        if (bottom == pushable.end()) return {.culprit = first.remove};
        schedule.place(bottom->insert, begin - 1, ++turn);
        if (bottom->remove != kNoTask) schedule.place(bottom->remove, end, -turn);
        cover.uncover(returns_[bottom->insert], pop_call(*bottom));
        placed[bottom->insert] = 1;
        pushable.erase(bottom);
      }
    }
    return schedule.decision();
  }

  // A guess: the orphan that must go first gets the earliest unknown pop.
  std::vector<Item> with_pops_by_deadline() {
    std::vector<Item> items = items_.items;
    std::vector<Instant> pushed(problem_.size(), 0);  // By pop, its push's return.
    for (const Item item : items) {
      if (item.remove != kNoTask) pushed[item.remove] = returns_[item.insert];
    }
    std::vector<std::pair<Instant, Item*>> orphans;
    for (Item& item : items) {
      if (item.remove != kNoTask) continue;
      const Instant ret = returns_[item.insert];
      const auto later = std::partition_point(by_return_.begin(), by_return_.end(),
                                              [&](TaskId task) { return returns_[task] < ret; });
      const auto beneath = std::find_if(later, by_return_.end(), [&](TaskId task) {
        pacer_.tick();
        return problem_[task]->function == Remove && calls_[task] > ret &&
               pushed[task] < calls_[item.insert];
      });
      orphans.emplace_back(beneath == by_return_.end() ? kNever : returns_[*beneath], &item);
    }
    std::sort(orphans.begin(), orphans.end());
    for (std::size_t i = 0; i < std::min(orphans.size(), items_.unknown_removals.size()); ++i) {
      orphans[i].second->remove = items_.unknown_removals[i];
    }
    return items;
  }

 private:
  [[nodiscard]] Instant pop_call(Item item) const {
    return item.remove == kNoTask ? end_ : calls_[item.remove];
  }

  const Problem& problem_;
  const Items& items_;
  Pacer pacer_;
  std::vector<TaskId> by_return_ = problem_.known_by_return();
  std::vector<Instant> calls_;
  std::vector<Instant> returns_;
  Instant end_ = 0;
};

}  // namespace

std::optional<Decision> monitor_stack(const Problem& problem, const Items& items,
                                      const Budget& budget) {
  StackMonitor monitor(problem, items, budget);
  if (items.unknown_removals.empty()) return monitor.run(items.items);
  if (Decision guess = monitor.run(monitor.with_pops_by_deadline()); guess.linearizable)
    return guess;

  // A relaxation: every orphan gets the earliest unknown pop.
  std::vector<Item> generous = items.items;
  for (Item& item : generous) {
    if (item.remove == kNoTask) item.remove = items.unknown_removals[0];
  }
  const Decision relaxed = monitor.run(generous);
  return relaxed.linearizable ? std::nullopt : std::optional(relaxed);
}

}  // namespace tsafe
