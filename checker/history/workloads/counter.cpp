#include <fmt/format.h>

#include <array>
#include <optional>

#include "checker/history/specification.h"
#include "checker/history/workloads/catalogue.h"

namespace tsafe {
namespace {

enum { Add, Read };

// Amounts are small enough that two billion of them cannot overflow.
constexpr std::int64_t kLargestAmount = std::int64_t{1} << 31;

std::int64_t amount_of(const Operation& add) { return add.input.as_integer(); }
std::int64_t count_in(Value value) { return value.is_null() ? 0 : value.as_integer(); }
bool is_count(Value value) { return value.is_null() || value.is(Value::Kind::Integer); }

struct Counter {
  static constexpr auto kName = "counter";
  static constexpr std::array kFunctions{"add", "read"};
  using State = std::optional<std::int64_t>;

  static std::string fault_in(const Operation& operation) {
    if (operation.function == Read)
      return is_count(operation.output) ? ""
                                        : "a counter's read returns an integer of at most 63 bits";

    const bool fits = operation.input.is(Value::Kind::Integer) &&
                      std::abs(amount_of(operation)) <= kLargestAmount;
    return fits ? fault_in_argument(operation)
                : "a counter's add takes an integer of at most 32 bits";
  }
  static std::string fault_in_initial(Value given) { return is_count(given) ? "" : "an integer"; }

  static State initial(Value given) { return count_in(given); }
  static State anything() { return std::nullopt; }

  static bool apply(State& count, const Operation& operation) {
    if (operation.function == Add && count) *count += amount_of(operation);
    if (operation.function == Add || !operation.known()) return true;
    if (!count) count = count_in(operation.output);
    return count == count_in(operation.output);
  }

  static bool observes(const Operation& operation) { return operation.function == Read; }
  static std::string describe(const State& count) { return std::to_string(count.value_or(0)); }
};

// Adds commute, so one is linearized early only for the sake of a waiting read.
class CounterObject : public Object {
 public:
  explicit CounterObject(const Problem& problem)
      : problem_(problem), only_grows_(all(problem.tasks, [](const Task& task) {
          return task->function == Read || amount_of(*task.operation) >= 0;
        })) {}

  State initial() override { return problem_.starts_anywhere ? kAny : state_of(problem_.initial); }

  State step(State state, TaskId task) override {
    const Operation& operation = *problem_[task].operation;
    if (operation.function == Add) return state == kAny ? kAny : state + amount_of(operation);
    return state == kAny || state == state_of(operation.output) ? state_of(operation.output)
                                                                : kIllegal;
  }

  Effect effect(TaskId task) override {
    return problem_[task]->function == Add ? Effect::Updates
           : problem_[task].known()        ? Effect::Observes
                                           : Effect::Idle;
  }

  void consider(const Situation& situation) override {
    lowest_read_ = kIllegal;
    for (const TaskId task : situation.waiting) {
      if (problem_[task]->function == Read)
        lowest_read_ = std::min(lowest_read_, state_of(problem_[task]->output));
    }
  }

  bool worthwhile(TaskId /*task*/, State after, bool /*for_first*/) override {
    return lowest_read_ != kIllegal && (!only_grows_ || after == kAny || after <= lowest_read_);
  }

 private:
  static constexpr State kAny = kIllegal - 1;
  static State state_of(Value count) { return (State{1} << 63) + count_in(count); }

  const Problem& problem_;
  bool only_grows_;
  State lowest_read_ = kIllegal;
};

// A read below the least or above the most that the adds so far can make.
struct Outlier {
  TaskId read;
  std::int64_t least;
  std::int64_t most;
};

std::optional<Outlier> first_outlier(const Problem& problem) {
  if (problem.starts_anywhere || problem.reuses_unknown) return {};
  struct Sums {
    std::int64_t rises = 0;
    std::int64_t falls = 0;

    void add(const Task& task) {
      const std::int64_t amount = task->function == Add ? amount_of(*task.operation) : 0;
      (amount > 0 ? rises : falls) += amount;
    }
  };
  Sums called;
  Sums returned;
  std::vector<Sums> returned_before;  // Each call.
  for (const TaskId id : problem.known_by_return()) {
    for (TaskId next = returned_before.size();
         next < problem.size() && problem[next].call < problem[id].ret; ++next) {
      called.add(problem[next]);
      returned_before.push_back(returned);
    }
    if (!problem[id].optional) returned.add(problem[id]);
    if (problem[id]->function != Read || problem[id].optional) continue;
    const std::int64_t start = count_in(problem.initial);
    const Outlier bounds{id, start + returned_before[id].rises + called.falls,
                         start + called.rises + returned_before[id].falls};
    const std::int64_t count = count_in(problem[id]->output);
    if (count < bounds.least || count > bounds.most) return bounds;
  }
  return {};
}

class CounterWorkload : public Specified<Counter> {
  [[nodiscard]] std::unique_ptr<Object> fast_object(const Problem& problem) const override {
    return std::make_unique<CounterObject>(problem);
  }
  // It only refutes. A search would have to try every subset of the adds under way to see this.
  [[nodiscard]] std::optional<Decision> monitor(const Problem& problem,
                                                const Budget& /*budget*/) const override {
    const std::optional<Outlier> outlier = first_outlier(problem);
    return outlier ? std::optional(Decision{.culprit = outlier->read}) : std::nullopt;
  }
  [[nodiscard]] std::string complaint(const Problem& problem, TaskId culprit) const override {
    const std::optional<Outlier> outlier = first_outlier(problem);
    if (!outlier || outlier->read != culprit || outlier->least == outlier->most) return {};
    return fmt::format("by its return, the counter can only be between {} and {}", outlier->least,
                       outlier->most);
  }

  [[nodiscard]] bool feeds(const Operation& source, const Operation& user) const override {
    return source.function == Add && user.function == Read;
  }
};

}  // namespace

void add_counter_workload(Workloads& workloads) {
  workloads.push_back(std::make_shared<CounterWorkload>());
}

}  // namespace tsafe
