// One key of a key-value store. A missing key is null or "".
#include <absl/container/flat_hash_map.h>
#include <boost/sort/pdqsort/pdqsort.hpp>

#include <algorithm>
#include <array>

#include "checker/history/specification.h"
#include "checker/history/workloads/catalogue.h"
#include "checker/history/workloads/cell.h"

namespace tsafe {
namespace {

enum { Get, Put, Append, Cas, Delete };

Value normal(Value value) { return value.is_null() ? Value::word("") : value; }
bool is_text(Value value) { return value.is(Value::Kind::String); }

// Of anything but an append.
Access kv_access(const Operation& operation) {
  switch (operation.function) {
    case Get:
      return {.needs = operation.known() ? normal(operation.output) : Value()};
    case Cas:
      return compare_and_set(normal(operation.input[0]), normal(operation.input[1]), operation);
    default:
      return {.gives = normal(operation.function == Put ? operation.input : Value())};
  }
}

struct Kv {
  static constexpr auto kName = "kv";
  static constexpr std::array kFunctions{"get", "put", "append", "cas", "delete"};

  enum class Known { No, Yes };

  struct State {
    Known known = Known::Yes;
    Value other;  // If it is no string.
    std::string text;

    auto operator<=>(const State&) const = default;
    [[nodiscard]] bool holds(Value value) const {
      return is_text(value) ? other.absent() && text == value.text() : other == value;
    }
    void set(Value value) {
      known = Known::Yes;
      other = is_text(value) ? Value() : value;
      text = value.text();
    }
  };

  static std::string fault_in(const Operation& operation) {
    if (operation.function == Append && !is_text(operation.input)) return "append takes a string";
    if (operation.function == Put || operation.function == Append)
      return fault_in_argument(operation);
    if (operation.function == Cas) return fault_in_cas(operation);
    const bool keyed_by_value =
        operation.key.is_null() && !operation.input.is_null() && operation.input != Value::word("");
    return keyed_by_value ? "this takes no argument; put the key in 'key', or use --independent or "
                            "--map key=/POINTER"
                          : "";
  }

  static State initial(Value given) {
    State state;
    state.set(normal(given));
    return state;
  }
  static State anything() { return {.known = Known::No}; }

  static bool apply(State& state, const Operation& operation) {
    const bool known = state.known == Known::Yes;
    if (operation.function == Append) {
      if (known) state.text += operation.input.text();
      return state.other.absent();
    }
    const Access access = kv_access(operation);
    if (!access.needs.absent() && known && state.holds(access.needs) == access.differs)
      return false;
    if (!access.gives.absent()) state.set(access.gives);
    if (!known && access.gives.absent() && !access.needs.absent() && !access.differs)
      state.set(access.needs);
    return true;
  }

  static bool observes(const Operation& operation) {
    return operation.function != Append && kv_access(operation).observes();
  }
  static bool overwrites(const Operation& operation) {
    return operation.function == Put || operation.function == Delete;
  }
  static std::string describe(const State& state) {
    ValuePool pool;
    return (state.other.absent() ? pool.string(state.text) : state.other).brief();
  }
};

// A string matters only as a prefix of those that some task needs. With these sorted, a state is a
// range of them and a length, and a wrong order of appends shows at once as an empty range.
class PrefixObject : public Object {
 public:
  explicit PrefixObject(const Problem& problem) : problem_(problem), steps_(problem.size()) {
    std::vector<std::pair<Value, TaskId>> needs;
    for (const TaskId id : problem.ids()) {
      if (problem[id]->function == Append) continue;
      if (const Value value = kv_access(*problem[id].operation).needs; !value.absent())
        needs.emplace_back(value, id);
    }
    boost::sort::pdqsort(needs.begin(), needs.end(), [](const auto& a, const auto& b) {
      return a.first != b.first && a.first.text() < b.first.text();
    });
    for (const auto& [value, id] : needs) {
      if (needed_.empty() || needed_.back() != value) needed_.push_back(value);
      steps_[id].needs = state_of(needed_.size() - 1, value.text().size());
    }
    for (const TaskId id : problem.ids()) {
      if (problem[id]->function == Append) continue;
      if (const Access access = kv_access(*problem[id].operation); !access.observes())
        steps_[id].gives = extended(kEmpty, access.gives);
    }
  }

  State initial() override {
    return problem_.starts_anywhere ? kAny : extended(kEmpty, normal(problem_.initial));
  }
  State unobserved() override { return kUnobserved; }

  State step(State state, TaskId task) override {
    if (problem_[task]->function == Append)
      return state == kAny || state == kUnobserved ? state : extended(state, problem_[task]->input);
    const auto [needs, gives] = steps_[task];
    if (needs != kAny && state != needs && state != kAny) return kIllegal;
    return gives != kAny ? gives : needs;
  }

  Effect effect(TaskId task) override {
    const auto [needs, gives] = steps_[task];
    if (problem_[task]->function == Append) return Effect::Updates;
    if (!problem_[task].known() && (gives == kAny || gives == kUnobserved)) return Effect::Idle;
    return gives == kAny ? Effect::Observes : needs == kAny ? Effect::Overwrites : Effect::Updates;
  }

  // A compare-and-set must take its chance even if nobody sees what it leaves.
  bool worthwhile(TaskId task, State after, bool /*for_first*/) override {
    return after != kUnobserved || (problem_[task]->function == Cas && problem_[task].known());
  }

 private:
  static constexpr State kEmpty = 0, kAny = kIllegal - 1, kUnobserved = kIllegal - 2;

  struct Step {
    State needs = kAny;
    State gives = kAny;
  };

  // The first needed string with this prefix, and the prefix's length.
  static State state_of(std::size_t first, std::size_t length) { return first << 32 | length; }

  [[nodiscard]] State extended(State state, const Value& more) const {
    const std::string_view text = more.text();
    const std::size_t first = state >> 32;
    const std::size_t length = state & 0xFFFFFFFF;
    if (needed_.empty()) return kUnobserved;
    const std::string_view prefix = needed_[first].text().substr(0, length);
    // Compares a needed string, at or after the first, with prefix + text.
    const auto compare = [&](std::size_t index) {
      const std::string_view needed = needed_[index].text();
      if (index != first && !needed.starts_with(prefix)) return 1;
      return needed.substr(length, text.size()).compare(text);
    };
    std::size_t low = first;
    std::size_t high = first;
    for (std::size_t stride = 1; high < needed_.size() && compare(high) < 0; stride *= 2) {
      low = high + 1;
      high = std::min(high + stride, needed_.size());
    }
    while (low < high) {
      const std::size_t middle = low + (high - low) / 2;
      compare(middle) < 0 ? low = middle + 1 : high = middle;
    }
    return low < needed_.size() && compare(low) == 0 ? state_of(low, length + text.size())
                                                     : kUnobserved;
  }

  const Problem& problem_;
  std::vector<Step> steps_;
  std::vector<Value> needed_;
};

class KvWorkload : public Specified<Kv> {
  [[nodiscard]] std::unique_ptr<Object> fast_object(const Problem& problem) const override {
    if (!any(problem.tasks, [](const Task& task) { return task->function == Append; })) {
      return cell_object(problem, normal(problem.initial), kv_access);
    }
    const bool only_text =
        is_text(normal(problem.initial)) && all(problem.tasks, [](const Task& task) {
          const Access access = kv_access(*task.operation);
          return !access.differs && is_text(normal(access.needs)) && is_text(normal(access.gives));
        });
    return only_text ? std::make_unique<PrefixObject>(problem) : Specified::fast_object(problem);
  }

  [[nodiscard]] bool feeds(const Operation& source, const Operation& user) const override {
    if (user.function == Append) return false;
    const Access access = kv_access(user);
    if (access.needs.absent() || observes(source)) return false;
    if (access.differs) return true;
    if (source.function == Append)
      return access.needs.text().find(source.input.text()) != std::string_view::npos;
    const Value given = kv_access(source).gives;
    return given == access.needs ||
           (is_text(given) && access.needs.text().starts_with(given.text()));
  }
  [[nodiscard]] bool resets(const Operation& operation) const override {
    return operation.function != Append;
  }
};

}  // namespace

void add_kv_workload(Workloads& workloads) { workloads.push_back(std::make_shared<KvWorkload>()); }

}  // namespace tsafe
