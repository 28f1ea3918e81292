#include "checker/history/shrink.h"

#include <algorithm>
#include <set>

#include "checker/halving.h"

namespace tsafe {
namespace {

constexpr std::uint64_t kLeastEffort = 400'000;
constexpr std::size_t kMostUsers = 64;

class Shrinker {
 public:
  Shrinker(Problem& problem, const Method& method)
      : problem_(problem),
        method_(method),
        effort_(kLeastEffort + 12 * std::uint64_t{problem.size()}) {}

  void run() {
    try_without([&](TaskId id) { return !problem_[id].known(); });
    drop_by_halves([&] { return effort_ > 0 ? problem_.size() : 0; },
                   [&](TaskId begin, TaskId end) {
                     return try_without([&](TaskId id) { return id >= begin && id < end; });
                   });
  }

 private:
  template <class Test>
  bool try_without(const Test& unwanted) {
    method_.budget.check();
    TaskSet kept(problem_.size());
    for (const TaskId id : problem_.ids()) kept[id] = unwanted(id) ? 0 : 1;
    effort_ -= std::min<std::uint64_t>(effort_, method_.workload.keep_feeders(problem_, kept));
    if (std::count(kept.begin(), kept.end(), 0) == 0) return false;

    Problem smaller = problem_.restricted_to(kept);
    const std::uint64_t allowed = effort_ / 8 + smaller.size();
    std::uint64_t left = allowed;
    const bool fails = method_.judge(smaller, left) == Verdict::Violation;
    effort_ -= std::min(effort_, allowed - left);
    if (fails) problem_ = std::move(smaller);
    return fails;
  }

  Problem& problem_;
  const Method& method_;
  std::uint64_t effort_;
};

}  // namespace

Problem shrunk(Problem failing, const Method& method) {
  stop_in([&] { Shrinker(failing, method).run(); });
  return failing;
}

// The window fails from any state, so it still fails after whatever returned before it began.
std::vector<const Operation*> with_context(const Problem& core, const Problem& whole,
                                           const Workload& workload) {
  std::set<const Operation*> operations;
  std::vector<Task> users;
  for (const Task& task : core.tasks) {
    operations.insert(task.operation);
    if (!core.starts_anywhere || !task.known() || users.size() == kMostUsers) continue;
    const bool fed = any(core.tasks, [&](const Task& source) {
      return source.ret < task.call && workload.resets(*source.operation) &&
             workload.feeds(*source.operation, *task.operation);
    });
    if (!fed) users.push_back(task);
  }
  for (std::size_t i = 0; i < std::min(users.size(), kMostUsers); ++i) {
    const Task user = users[i];
    Instant reset = 0;  // Whatever returned before this does not matter.
    for (auto source = whole.tasks.rbegin(); source != whole.tasks.rend(); ++source) {
      if (source->ret >= core.begin || source->ret < reset || source->call > user.ret ||
          source->operation == user.operation ||
          !workload.feeds(*source->operation, *user.operation))
        continue;
      const bool needs_context = workload.replay({&source->operation, 1}, whole.initial) == 0;

      if (operations.insert(source->operation).second && needs_context) users.push_back(*source);
      if (workload.resets(*source->operation)) reset = std::max(reset, source->call);
    }
  }
  return {operations.begin(), operations.end()};
}

}  // namespace tsafe
