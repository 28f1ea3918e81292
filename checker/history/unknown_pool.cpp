#include "checker/history/unknown_pool.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <tuple>

namespace tsafe {

UnknownPool::UnknownPool(const Problem& problem, Object& object) : problem_(problem) {
  absl::flat_hash_map<std::tuple<std::uint64_t, Value, TaskId>, std::uint32_t> numbers;
  for (const TaskId id : problem.ids()) {
    const Task& task = problem[id];
    if (task.known() || object.effect(id) == Effect::Idle) continue;
    const std::optional<std::uint64_t> kind = object.kind_of(id);
    const auto [entry, added] = numbers.try_emplace(
        {kind.value_or(task->function), kind ? Value() : task->input, task.previous},
        kinds_.size());
    if (added) kinds_.emplace_back();
    kind_of_.resize(problem.size());
    kind_of_[id] = entry->second;
    ++kinds_[entry->second].size;
    members_.push_back(id);
  }
  std::stable_sort(members_.begin(), members_.end(),
                   [&](TaskId a, TaskId b) { return kind_of(a) < kind_of(b); });
  for (std::size_t i = 1; i < kinds_.size(); ++i)
    kinds_[i].begin = kinds_[i - 1].begin + kinds_[i - 1].size;
}

void UnknownPool::list(Instant instant, std::vector<TaskId>& tasks) const {
  auto kind = std::partition_point(kinds_.begin(), kinds_.end(), [&](const Kind& k) {
    return problem_[members_[k.begin]].call < instant;
  });
  while (kind != kinds_.begin()) {
    --kind;
    if (kind->spent < kind->size) tasks.push_back(members_[kind->begin]);
  }
}

void UnknownPool::select(Account account) {
  for (; !on_path(account); account = entries_[account].before) scratch_.push_back(account);
  for (; path_.back() != account; path_.pop_back()) --kinds_[entries_[path_.back()].kind].spent;
  for (; !scratch_.empty(); scratch_.pop_back()) {
    path_.push_back(scratch_.back());
    ++kinds_[entries_[path_.back()].kind].spent;
  }
}

TaskId UnknownPool::next_like(TaskId task) const {
  const Kind& kind = kinds_[kind_of(task)];
  return kind.spent < kind.size ? members_[kind.begin + kind.spent] : kNoTask;
}

void UnknownPool::spend(TaskId task) {
  entries_.push_back({selected(), total_spent() + 1, kind_of(task), ++kinds_[kind_of(task)].spent});
  path_.push_back(static_cast<Account>(entries_.size() - 1));
}

bool UnknownPool::has_spent_all_of(Account other) const {
  for (; !on_path(other); other = entries_[other].before) {
    if (entries_[other].spent > kinds_[entries_[other].kind].spent) return false;
  }
  return true;
}

}  // namespace tsafe
