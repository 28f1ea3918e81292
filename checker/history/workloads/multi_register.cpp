#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <set>

#include "checker/history/specification.h"
#include "checker/history/workloads/catalogue.h"

namespace tsafe {
namespace {

// An operation is a list of [read key value] and [write key value], which happen at once.
struct MultiRegister {
  static constexpr auto kName = "multi-register";
  static constexpr std::array kFunctions{"txn"};

  struct State {
    Value initial;                                // Absent for anything.
    std::vector<std::pair<Value, Value>> values;  // Sorted. Those that differ from the initial one.

    auto operator<=>(const State&) const = default;
  };

  static bool reads(Value step) {
    return step[0] == Value::word("read") || step[0] == Value::word("r");
  }
  static std::span<const Value> steps_of(const Operation& operation) {
    return (operation.known() && !operation.output.is_null() ? operation.output : operation.input)
        .items();
  }

  static std::string fault_in(const Operation& operation) {
    const auto asked = operation.input.items();
    const auto answered = steps_of(operation);
    if (!operation.input.is(Value::Kind::List))
      return "a txn takes a list of [read key value] and [write key value]";
    for (const Value step : asked) {
      if (step.items().size() != 3 ||
          !(reads(step) || step[0] == Value::word("write") || step[0] == Value::word("w"))) {
        return fmt::format("{} is neither [read key value] nor [write key value]", step.brief());
      }
      if (reads(step) && operation.known() && operation.output.is_null())
        return "the reply has no value";
    }
    const auto matches = [](Value a, Value b) {
      return b.items().size() == 3 && a[0] == b[0] && a[1] == b[1] && (reads(a) || a == b);
    };
    return std::equal(asked.begin(), asked.end(), answered.begin(), answered.end(), matches)
               ? ""
               : "the reply does not match the call";
  }

  static State initial(Value given) { return {given}; }
  static State anything() { return {}; }

  static bool apply(State& state, const Operation& operation) {
    for (const Value step : steps_of(operation)) {
      if (reads(step) && !operation.known()) continue;
      const Value initial = initial_for(step[1], state.initial);
      auto at =
          std::lower_bound(state.values.begin(), state.values.end(), std::pair(step[1], Value()));
      const bool stored = at != state.values.end() && at->first == step[1];
      const Value current = stored ? at->second : initial;
      if (reads(step) && !current.absent() && current != step[2]) return false;
      if (stored) at = state.values.erase(at);
      if (step[2] != initial) state.values.insert(at, {step[1], step[2]});
    }
    return true;
  }

  static bool observes(const Operation& operation) { return all(operation.input.items(), reads); }

  static std::string describe(const State& state) {
    std::set<std::string> entries;
    for (const auto& [key, value] : state.values)
      entries.insert(fmt::format("{}: {}", key.brief(), value.brief()));
    return entries.empty() ? "as it started" : fmt::format("{{{}}}", fmt::join(entries, ", "));
  }
};

// An unknown task is of use only until the last read of a value that it writes has returned.
class MultiRegisterObject : public detail::SpecifiedObject<MultiRegister> {
 public:
  explicit MultiRegisterObject(const Problem& problem) : SpecifiedObject(problem, true) {
    absl::flat_hash_map<std::pair<Value, Value>, Instant> last_read;
    for (const Task& task : problem.tasks) {
      for (const Value step : MultiRegister::steps_of(*task.operation)) {
        if (!task.known() || !MultiRegister::reads(step)) continue;
        Instant& last = last_read[{step[1], step[2]}];
        last = std::max(last, task.ret);
      }
    }
    absl::flat_hash_set<std::pair<Value, TaskId>> kinds;
    for (const TaskId id : problem.ids()) {
      if (problem[id].known()) continue;
      Instant until = 0;
      for (const Value step : problem[id]->input.items()) {
        if (!MultiRegister::reads(step)) until = std::max(until, last_read[{step[1], step[2]}]);
      }
      if (until > 0 && kinds.emplace(problem[id]->input, problem[id].previous).second)
        useful_.push_back({id, problem[id].call, until});
    }
  }

  void consider(const Situation& situation) override { instant_ = situation.instant; }

  bool shortlist(std::vector<TaskId>& unknown) override {
    for (const auto& [task, from, until] : useful_) {
      if (from < instant_ && instant_ <= until) unknown.push_back(task);
    }
    return true;
  }

 private:
  struct Use {
    TaskId task;
    Instant from;
    Instant until;
  };

  std::vector<Use> useful_;
  Instant instant_ = 0;
};

class MultiRegisterWorkload : public Specified<MultiRegister> {
  [[nodiscard]] std::unique_ptr<Object> fast_object(const Problem& problem) const override {
    return std::make_unique<MultiRegisterObject>(problem);
  }
  [[nodiscard]] bool feeds(const Operation& source, const Operation& user) const override {
    return user.known() && any(source.input.items(), [&](Value write) {
             return !MultiRegister::reads(write) &&
                    any(MultiRegister::steps_of(user), [&](Value read) {
                      return MultiRegister::reads(read) && read[1] == write[1] &&
                             read[2] == write[2];
                    });
           });
  }
};

}  // namespace

void add_multi_register_workload(Workloads& workloads) {
  workloads.push_back(std::make_shared<MultiRegisterWorkload>());
}

}  // namespace tsafe
