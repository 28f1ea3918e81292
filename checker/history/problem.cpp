#include "checker/history/problem.h"

#include <absl/container/flat_hash_map.h>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <tbb/parallel_sort.h>

#include <algorithm>
#include <tuple>

namespace tsafe {
namespace {

// Intervals are closed, so at equal times calls come first: a write during [1, 2] and a read during
// [2, 3] are concurrent.
void rank_by_time(std::vector<Task>& tasks, const History& history, double slack) {
  struct Edge {
    long double time;
    TaskId task;
    bool ret;
  };
  std::vector<Edge> edges;
  edges.reserve(2 * tasks.size());
  for (TaskId id = 0; id < tasks.size(); ++id) {
    const long double call = time_of(tasks[id]->call) - slack;
    edges.push_back({call, id, false});
    if (!tasks[id].known()) continue;
    edges.push_back({time_of(tasks[id]->ret) + slack, id, true});
    if (edges.back().time < call)
      history.reject(tasks[id]->ret.line,
                     "this operation returns before its call; correct its times, or allow for that "
                     "with --clock-slack");
  }
  tbb::parallel_sort(edges, [](const Edge& a, const Edge& b) {
    return std::tie(a.time, a.ret, a.task) < std::tie(b.time, b.ret, b.task);
  });
  Instant rank = 0;
  for (const Edge& edge : edges) (edge.ret ? tasks[edge.task].ret : tasks[edge.task].call) = ++rank;
}

// A process's own operations stay in the file's order, even where their intervals touch.
void chain_processes(std::vector<Task>& tasks, const History& history) {
  std::vector<TaskId> by_call(tasks.size());
  for (TaskId id = 0; id < tasks.size(); ++id) by_call[id] = id;
  std::sort(by_call.begin(), by_call.end(),
            [&](TaskId a, TaskId b) { return tasks[a].call < tasks[b].call; });
  std::vector<TaskId> place(tasks.size());
  for (TaskId i = 0; i < tasks.size(); ++i) place[by_call[i]] = i;

  std::vector<Task> sorted(tasks.size());
  absl::flat_hash_map<std::uint32_t, std::pair<TaskId, Instant>> latest;  // With the latest call.
  for (TaskId id = 0; id < tasks.size(); ++id) {
    Task& task = sorted[place[id]] = tasks[id];
    if (history.processes[task->process].is_null()) continue;
    auto& [previous, call] = latest.try_emplace(task->process, kNoTask, 0).first->second;
    if (task.ret < call) {
      history.reject(task->ret.line,
                     "this operation ends before an earlier one of its process begins; use --order "
                     "file or --clock-slack");
    }
    if (previous != kNoTask && (sorted[previous].ret > task.call || call > task.call))
      task.previous = previous;
    if (task.known()) previous = place[id];
    if (task.known()) call = std::max(call, task.call);
  }
  tasks = std::move(sorted);
}

}  // namespace

Value initial_for(Value key, Value initial) {
  if (!initial.is(Value::Kind::Map)) return initial;
  return initial.field(key.is(Value::Kind::String) ? std::string(key.text()) : key.json())
      .or_else(Value::null());
}

Problem problem_of(const History& history, const std::vector<const Operation*>& operations,
                   Clock clock, Value initial) {
  Problem problem{.initial = initial};
  problem.tasks.reserve(operations.size());
  for (const Operation* const operation : operations) {
    if (operation->outcome == Outcome::Fail) continue;
    problem.tasks.push_back(
        {operation, operation->call.event, operation->known() ? operation->ret.event : kNever});
  }
  if (clock.order == Order::Time) {
    rank_by_time(problem.tasks, history, clock.slack);
    chain_processes(problem.tasks, history);
  }
  return problem;
}

Problem Problem::restricted_to(const TaskSet& kept) const {
  Problem part{{}, initial, starts_anywhere, reuses_unknown, begin};
  std::vector<TaskId> place(tasks.size(), kNoTask);
  for (const TaskId id : ids()) {
    if (kept[id] == 0) continue;
    place[id] = part.size();
    part.tasks.push_back(tasks[id]);
  }
  for (Task& task : part.tasks) {
    TaskId& previous = task.previous;
    while (previous != kNoTask && kept[previous] == 0) {
      previous = tasks[previous].ret < task.call ? kNoTask : tasks[previous].previous;
    }
    if (previous != kNoTask) previous = place[previous];
  }
  return part;
}

// Calls are in order, so returns nearly are.
std::vector<TaskId> Problem::known_by_return() const {
  std::vector<std::uint64_t> keys;
  keys.reserve(tasks.size());
  for (const TaskId id : ids()) {
    if (tasks[id].known()) keys.push_back(std::uint64_t{tasks[id].ret} << 32 | id);
  }
  boost::sort::pdqsort_branchless(keys.begin(), keys.end());
  return {keys.begin(), keys.end()};
}

}  // namespace tsafe
