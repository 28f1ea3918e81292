// fifo-queue, unordered-queue and stack. Removing from an empty one gives null.
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <array>
#include <deque>
#include <set>

#include "checker/history/specification.h"
#include "checker/history/workloads/catalogue.h"
#include "checker/history/workloads/items.h"

namespace tsafe {
namespace {

template <class Container>
struct Collection {
  using State = Container;

  static std::string fault_in(const Operation& operation) {
    if (operation.function == Remove) return {};
    return operation.input == Value::null() ? "null cannot be inserted, since it stands for empty"
                                            : fault_in_argument(operation);
  }
  static std::string fault_in_initial(Value given) {
    return given.is_null() || given.is(Value::Kind::List) ? "" : "a list";
  }
  static State initial(Value given) { return {given.items().begin(), given.items().end()}; }
  static bool observes(const Operation& operation) {
    return operation.function == Remove && operation.known() && operation.output.is_null();
  }
  static std::string describe(const State& state) {
    ValuePool pool;
    return pool.list(std::vector(state.begin(), state.end())).brief();
  }
};

template <bool LastOut>
struct Sequence : Collection<std::deque<Value>> {
  static bool apply(State& values, const Operation& operation) {
    if (operation.function == Insert) {
      values.push_back(operation.input);
      return true;
    }
    if (values.empty()) return operation.output.is_null();
    const Value removed = LastOut ? values.back() : values.front();
    LastOut ? values.pop_back() : values.pop_front();
    return !operation.known() || operation.output == removed;
  }
};

struct FifoQueue : Sequence<false> {
  static constexpr auto kName = "fifo-queue";
  static constexpr std::array kFunctions{"enqueue", "dequeue"};
  static std::optional<Decision> monitor(const Problem& problem, const Items& items,
                                         const Budget& /*budget*/) {
    return monitor_queue(problem, items, true);
  }
};

struct Stack : Sequence<true> {
  static constexpr auto kName = "stack";
  static constexpr std::array kFunctions{"push", "pop"};
  static constexpr auto monitor = monitor_stack;
};

// An unknown removal could take any value. Which one matters only when the queue is next seen to be
// empty, so until then the state just counts such removals.
struct UnorderedQueue : Collection<std::multiset<Value>> {
  static constexpr auto kName = "unordered-queue";
  static constexpr std::array kFunctions{"enqueue", "dequeue"};

  struct State {
    std::multiset<Value> values;
    std::size_t taken = 0;

    auto operator<=>(const State&) const = default;
  };

  static State initial(Value given) { return {Collection::initial(given)}; }
  static std::string describe(const State& state) {
    return state.values.size() > 1 || state.taken > 0 ? "" : Collection::describe(state.values);
  }

  // Unknown removals can always wait until they empty the queue, so they take effect all together.
  static bool apply(State& state, const Operation& operation) {
    auto& [values, taken] = state;
    if (!operation.known() && operation.function == Remove) {
      if (!values.empty() && ++taken == values.size()) state = {};
      return true;
    }
    if (taken > 0) return false;
    if (operation.function == Insert) values.insert(operation.input);
    if (operation.function == Insert || operation.output.is_null())
      return operation.function == Insert || values.empty();
    return !values.extract(operation.output).empty();
  }

  static std::optional<Decision> monitor(const Problem& problem, const Items& items,
                                         const Budget& /*budget*/) {
    return monitor_queue(problem, items, false);
  }
};

Value value_of(const Operation& operation) {
  return operation.function == Insert ? operation.input : operation.output;
}

// Taking one value's insertions and removals out of a good history leaves a good one.
template <class Spec>
class CollectionWorkload : public Specified<Spec> {
  [[nodiscard]] std::optional<Decision> monitor(const Problem& problem,
                                                const Budget& budget) const override {
    const std::optional<Items> items = items_of(problem);
    if (!items) return std::nullopt;
    return items->impossible != kNoTask ? Decision{.culprit = items->impossible}
                                        : Spec::monitor(problem, *items, budget);
  }

  [[nodiscard]] bool pairs_tasks() const override { return true; }
  [[nodiscard]] bool feeds(const Operation& source, const Operation& user) const override {
    return source.function == Remove || value_of(source) == value_of(user);
  }

  std::size_t keep_feeders(const Problem& problem, TaskSet& kept) const override {
    absl::flat_hash_set<Value> values(problem.initial.items().begin(),
                                      problem.initial.items().end());
    for (const TaskId id : problem.ids()) {
      if (kept[id] != 0 && !value_of(*problem[id].operation).is_null())
        values.insert(value_of(*problem[id].operation));
    }
    // Unknown removals matter only if some value is left for them, and then only the earliest do.
    std::int64_t left = std::ssize(problem.initial.items());
    for (const TaskId id : problem.ids()) {
      if (!values.contains(value_of(*problem[id].operation))) continue;
      kept[id] = 1;
      left += problem[id]->function == Insert ? 1 : -1;
    }
    for (const TaskId id : problem.ids()) {
      const Task& task = problem[id];
      if (task->function == Remove && !task.known() && (task.previous != kNoTask || left-- > 0))
        kept[id] = 1;
    }
    return problem.size();
  }
};

}  // namespace

std::optional<Items> items_of(const Problem& problem) {
  if (!problem.initial.items().empty()) return std::nullopt;
  Items result;
  absl::flat_hash_map<Value, std::uint32_t> places;
  places.reserve(problem.size() / 2);
  for (const TaskId id : problem.ids()) {
    if (problem[id]->function != Insert) continue;
    if (!places.try_emplace(problem[id]->input, result.items.size()).second) return std::nullopt;
    result.items.push_back({id});
  }
  for (const TaskId id : problem.ids()) {
    const Task& task = problem[id];
    if (task->function != Remove) continue;
    if (task->output.is_null()) {
      (task.known() ? result.empties : result.unknown_removals).push_back(id);
      continue;
    }
    const auto place = places.find(task->output);
    if (place == places.end() || std::exchange(result.items[place->second].remove, id) != kNoTask ||
        task.ret < problem[result.items[place->second].insert].call) {
      result.impossible = id;
      break;
    }
  }
  std::erase_if(result.items,
                [&](Item item) { return item.remove == kNoTask && !problem[item.insert].known(); });
  return result;
}

void add_collection_workloads(Workloads& workloads) {
  workloads.push_back(std::make_shared<CollectionWorkload<FifoQueue>>());
  workloads.push_back(std::make_shared<CollectionWorkload<UnorderedQueue>>());
  workloads.push_back(std::make_shared<CollectionWorkload<Stack>>());
}

}  // namespace tsafe
