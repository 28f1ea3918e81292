#include "checker/history/decider.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "checker/history/order_search.h"

namespace tsafe {
namespace {

using Status = OrderSearch::Status;

constexpr std::size_t kMostFeeders = 200;

std::unique_ptr<Object> object_for(const Method& method, const Problem& problem) {
  return method.tuning.fast_paths ? method.workload.fast_object(problem)
                                  : method.workload.plain_object(problem);
}

// A monitor's violation stands, but its order may break a chain, which it does not see.
std::optional<Decision> monitored(const Method& method, const Problem& problem) {
  if (!method.tuning.fast_paths ||
      any(problem.tasks, [](const Task& task) { return task.optional; }))
    return {};
  std::optional<Decision> decision = method.workload.monitor(problem, method.budget);
  if (!decision) return {};
  TaskSet done(problem.size());
  for (const TaskId task : decision->order) {
    if (problem[task].previous != kNoTask && done[problem[task].previous] == 0) return {};
    done[task] = 1;
  }
  return decision;
}

// The window itself comes last. Without counts, and without chains, it has far fewer
// configurations.
std::vector<Problem> relaxations_of(const Problem& window, const Workload& workload) {
  std::vector<Problem> problems{window};
  // Reuse could fill a collection for ever.
  if (workload.can_start_anywhere() && !all(window.tasks, std::mem_fn(&Task::known))) {
    problems.insert(problems.begin(), window)->reuses_unknown = true;
  }
  if (window.has_chains()) {
    for (Task& task : problems.insert(problems.begin(), Problem(problems.front()))->tasks)
      task.previous = kNoTask;
  }
  return problems;
}

}  // namespace

Verdict Method::judge(const Problem& problem, std::uint64_t& moves, TaskId* culprit) const {
  moves -= std::min<std::uint64_t>(moves, problem.size());
  if (const auto decision = monitored(*this, problem)) {
    if (culprit != nullptr) *culprit = decision->culprit;
    return decision->linearizable ? Verdict::Ok : Verdict::Violation;
  }
  const auto object = object_for(*this, problem);
  for (const Care care : {Care::Optimistic, Care::Cautious, Care::Thorough}) {
    OrderSearch search(problem, *object, care, budget);
    const Status status = search.run(moves);
    if (status == Status::Paused) break;
    const Status doubtful = care == Care::Optimistic ? Status::Found : Status::Exhausted;
    if (search.guessed() && status == doubtful) continue;
    if (status == Status::Found) return Verdict::Ok;
    if (culprit != nullptr) *culprit = search.pending().returning_at(search.furthest());
    return Verdict::Violation;
  }
  return Verdict::Unknown;
}

// Making a window takes a pass over the problem, which this much patience pays for.
Decider::Decider(const Method& method, const Problem& problem)
    : method_(method), problem_(problem), patience_(method.tuning.patience + problem.size() / 8) {}

Decider::~Decider() = default;

Verdict Decider::run(std::uint64_t moves) {
  if (!search_) {
    if (auto decision = monitored(method_, problem_)) {
      order_ = std::move(decision->order);
      culprit_ = decision->culprit;
      return decision->linearizable ? Verdict::Ok : Verdict::Violation;
    }
    object_ = object_for(method_, problem_);
    search_ = std::make_unique<OrderSearch>(problem_, *object_, Care::Cautious, method_.budget);
  }
  for (;;) {
    const Status status = search_->run(moves, patience_);
    if (status == Status::Found) {
      order_ = search_->order();
      return Verdict::Ok;
    }
    if (status == Status::Paused && moves == 0) return Verdict::Unknown;
    culprit_ = search_->pending().returning_at(search_->furthest());
    if (status == Status::Exhausted && !search_->guessed()) return Verdict::Violation;
    if (refute(culprit_, patience_)) return Verdict::Violation;
    if (status == Status::Exhausted) {
      search_ = std::make_unique<OrderSearch>(problem_, *object_, Care::Thorough, method_.budget);
    }
    patience_ *= 2;
  }
}

// The returns from `first` to `last`, and whatever may bear on them.
Problem Decider::window(const std::vector<TaskId>& by_return, std::uint32_t first,
                        std::uint32_t last) const {
  const Workload& workload = method_.workload;
  const Instant begin = problem_[by_return[first]].ret;
  const Instant end = problem_[by_return[last]].ret;
  const bool cut = first > 0 && workload.can_start_anywhere();
  const auto straddles = [&](const Task& task) {
    return task.known() && !workload.pairs_tasks() &&
           (task.ret > end || (cut && task.call < begin));
  };
  TaskSet kept(problem_.size());
  for (TaskId id = 0; id < problem_.size() && problem_[id].call < end; ++id) {
    const Task& task = problem_[id];
    if (task.ret < begin || (!task.known() && !workload.can_start_anywhere())) continue;
    kept[id] = straddles(task) && workload.observes(*task.operation) ? 0 : 1;
  }
  if (!workload.can_start_anywhere()) workload.keep_feeders(problem_, kept);
  for (TaskId id = problem_.size(); !workload.pairs_tasks() && problem_[id - 1].call > end; --id)
    kept[id - 1] = 0;

  Problem window = problem_.restricted_to(kept);
  window.starts_anywhere = cut;
  window.begin = begin;
  for (Task& task : window.tasks) {
    task.optional = straddles(task);
    if (task.previous != kNoTask && straddles(window[task.previous])) task.previous = kNoTask;
  }
  return window;
}

bool Decider::refute(TaskId stuck, std::uint64_t moves) {
  const std::vector<TaskId> by_return = problem_.known_by_return();
  const auto middle = static_cast<std::uint32_t>(
      std::find(by_return.begin(), by_return.end(), stuck) - by_return.begin());
  for (std::uint64_t size = 2;; size *= 4) {
    // A search that looks ahead gets stuck before the return that is to blame.
    const std::uint32_t first = middle - std::min<std::uint64_t>(middle, size);
    const std::uint32_t last = std::min<std::uint64_t>(by_return.size() - 1, middle + size / 4);
    bool passes = false;
    for (const Problem& candidate :
         relaxations_of(window(by_return, first, last), method_.workload)) {
      std::uint64_t share = moves / 2 + candidate.size();
      const Verdict verdict = method_.judge(candidate, share);
      if (verdict == Verdict::Violation) refutation_ = candidate;
      if (verdict == Verdict::Violation) return true;
      passes |= verdict == Verdict::Ok;
    }
    if (!passes) return refute_as_stale(stuck, moves);
    if ((first == 0 && last + 1 == by_return.size()) || size > moves) return false;
  }
}

// Where windows are too crowded to decide. The usual fault is a stale result, and showing that
// takes only one later task that had returned before the call, and what feeds the two.
bool Decider::refute_as_stale(TaskId stuck, std::uint64_t moves) {
  const Workload& workload = method_.workload;
  if (!workload.can_start_anywhere() || !workload.knows_all_feeders(problem_)) return false;
  for (const bool observer : {false, true}) {
    std::vector<TaskId> chosen{stuck};
    for (TaskId id = stuck; id-- > 0 && chosen.size() == 1;) {
      if (problem_[id].ret < problem_[stuck].call &&
          workload.observes(*problem_[id].operation) == observer)
        chosen.push_back(id);
    }
    TaskSet kept(problem_.size());
    for (const TaskId id : chosen) kept[id] = 1;
    for (std::size_t i = 0; i < chosen.size() && chosen.size() <= kMostFeeders; ++i) {
      const Task& user = problem_[chosen[i]];
      for (TaskId id = 0;
           id < problem_.size() && problem_[id].call < user.ret && chosen.size() <= kMostFeeders;
           ++id) {
        if (kept[id] != 0 || !workload.feeds(*problem_[id].operation, *user.operation)) continue;
        kept[id] = 1;
        chosen.push_back(id);
      }
    }
    if (chosen.size() > kMostFeeders) continue;
    Problem part = problem_.restricted_to(kept);
    if (std::uint64_t share = moves; method_.judge(part, share) != Verdict::Violation) continue;
    refutation_ = std::move(part);
    return true;
  }
  return false;
}

Problem Decider::refutation() {
  search_.reset();
  if (!refutation_) refute(culprit_, patience_ + 8 * std::uint64_t{problem_.size()});
  return refutation_.value_or(problem_);
}

}  // namespace tsafe
