// A set that only grows. A read returns all of it, in any order.
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include <array>
#include <set>

#include "checker/history/specification.h"
#include "checker/history/workloads/catalogue.h"
#include "checker/history/workloads/schedule.h"

namespace tsafe {
namespace {

enum { Add, Read };

bool is_list(Value value) { return value.is_null() || value.is(Value::Kind::List); }

struct Set {
  static constexpr auto kName = "set";
  static constexpr std::array kFunctions{"add", "read"};
  using State = std::set<Value>;

  static std::string fault_in(const Operation& operation) {
    if (operation.function == Add) return fault_in_argument(operation);
    return is_list(operation.output) ? "" : "a set's read returns a list";
  }
  static std::string fault_in_initial(Value given) { return is_list(given) ? "" : "a list"; }
  static State initial(Value given) { return {given.items().begin(), given.items().end()}; }

  // A list that repeats an element is no set.
  static bool apply(State& set, const Operation& operation) {
    if (operation.function == Add) set.insert(operation.input);
    if (operation.function == Add || !operation.known()) return true;
    std::vector<Value> read(operation.output.items().begin(), operation.output.items().end());
    std::sort(read.begin(), read.end());
    return std::equal(read.begin(), read.end(), set.begin(), set.end());
  }

  static bool observes(const Operation& operation) { return operation.function == Read; }
};

// Reads must form a chain, which fixes their order. Each element is then added between the last
// read that lacks it and the first that has it, and everything happens as early as it can.
class SetMonitor {
 public:
  explicit SetMonitor(const Problem& problem) : problem_(problem) {
    for (const Value element : problem.initial.items()) elements_[element].present = true;
    size_ = elements_.size();
    for (const TaskId id : problem.ids()) {
      if (problem[id]->function == Add) elements_[problem[id]->input].adds.push_back(id);
      if (problem[id]->function == Read && problem[id].known()) reads_.push_back(id);
    }
    std::stable_sort(reads_.begin(), reads_.end(),
                     [&](TaskId a, TaskId b) { return size_of(a) < size_of(b); });
  }

  Decision run(const Budget& budget) {
    for (std::size_t i = 0; i < reads_.size(); ++i) {
      budget.check();
      const TaskId read = reads_[i];
      if (i == 0 || size_of(read) != size_of(reads_[i - 1])) start_level();
      if (!admit(read) || filled_ >= problem_[read].ret) return blame(read);
      const Instant point = std::max(filled_, problem_[read].call);
      schedule_.place(read, point, turn_++);
      if (point >= last_read_point_)
        std::tie(last_read_point_, last_read_) = std::pair(point, read);
    }
    start_level();
    for (const TaskId id : problem_.ids()) {
      if (problem_[id]->function != Add || !problem_[id].known()) continue;
      const Element& element = elements_[problem_[id]->input];
      if (element.placed) continue;
      if (!place_add(id, element.present ? 0 : floor_)) return blame(last_read_);
    }
    return schedule_.decision();
  }

 private:
  struct Element {
    std::vector<TaskId> adds;
    bool present = false;
    bool placed = false;
    TaskId reader = kNoTask;
  };

  [[nodiscard]] std::size_t size_of(TaskId read) const {
    return problem_[read]->output.items().size();
  }

  void start_level() {
    filled_ = floor_ = std::max(filled_, last_read_point_);
    floor_read_ = last_read_;
  }

  bool place_add(TaskId add, Instant earliest) {
    schedule_.place(add, std::max(earliest, problem_[add].call), turn_++);
    return earliest < problem_[add].ret;
  }

  bool admit(TaskId read) {
    for (const Value value : problem_[read]->output.items()) {
      const auto found = elements_.find(value);
      if (found == elements_.end() || std::exchange(found->second.reader, read) == read)
        return false;
      Element& element = found->second;
      if (element.present) continue;
      element.present = element.placed = true;
      ++size_;
      filled_ = std::max(filled_, problem_[element.adds[0]].call);
      for (const TaskId add : element.adds) {
        if ((problem_[add].known() || add == element.adds[0]) && !place_add(add, floor_))
          lacking_ = floor_read_;
      }
    }
    return lacking_ == kNoTask && size_ == size_of(read);
  }

  [[nodiscard]] Decision blame(TaskId read) const {
    return {.culprit = lacking_ != kNoTask ? lacking_ : read};
  }

  const Problem& problem_;
  absl::flat_hash_map<Value, Element> elements_;
  std::vector<TaskId> reads_;
  Schedule schedule_;
  std::int64_t turn_ = 0;
  std::size_t size_ = 0;
  Instant floor_ = 0;   // When the smaller reads are over.
  Instant filled_ = 0;  // When this size is reached.
  Instant last_read_point_ = 0;
  TaskId last_read_ = kNoTask;
  TaskId floor_read_ = kNoTask;
  TaskId lacking_ = kNoTask;
};

class SetWorkload : public Specified<Set> {
  [[nodiscard]] std::optional<Decision> monitor(const Problem& problem,
                                                const Budget& budget) const override {
    return SetMonitor(problem).run(budget);
  }

  [[nodiscard]] bool pairs_tasks() const override { return true; }
  [[nodiscard]] bool feeds(const Operation& source, const Operation& user) const override {
    return source.function == Add && user.function == Read &&
           any(user.output.items(), [&](Value element) { return element == source.input; });
  }

  std::size_t keep_feeders(const Problem& problem, TaskSet& kept) const override {
    absl::flat_hash_set<Value> seen;
    std::size_t work = problem.size();
    for (const TaskId id : problem.ids()) {
      if (kept[id] == 0 || problem[id]->function != Read) continue;
      seen.insert(problem[id]->output.items().begin(), problem[id]->output.items().end());
      work += problem[id]->output.items().size() / 8;
    }
    for (const TaskId id : problem.ids()) {
      if (problem[id]->function == Add && seen.contains(problem[id]->input)) kept[id] = 1;
    }
    return work;
  }

  [[nodiscard]] std::string complaint(const Problem& problem, TaskId culprit) const override {
    const Task& read = problem[culprit];
    absl::flat_hash_set<Value> seen;
    for (const Value element : read->output.items()) {
      if (!seen.insert(element).second) return fmt::format("it has {} twice", element.brief());
    }
    absl::flat_hash_set<Value> added(problem.initial.items().begin(),
                                     problem.initial.items().end());
    for (const Task& task : problem.tasks) {
      if (task->function == Add && task.call < read.ret) added.insert(task->input);
      if (task.ret > read.call) continue;
      for (const Value element :
           task->function == Add ? std::span(&task->input, 1) : task->output.items()) {
        if (!seen.contains(element))
          return fmt::format("it lacks {}, which line {} had shown to be there", element.brief(),
                             task->ret.line);
      }
    }
    for (const Value element : read->output.items()) {
      if (!added.contains(element))
        return fmt::format("it has {}, which nobody had added", element.brief());
    }
    return {};
  }
};

}  // namespace

void add_set_workload(Workloads& workloads) {
  workloads.push_back(std::make_shared<SetWorkload>());
}

}  // namespace tsafe
