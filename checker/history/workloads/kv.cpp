// One key of a key-value store. A missing key is null or "".

#include <algorithm>
#include <array>

#include "checker/history/specification.h"
#include "checker/history/workloads/catalogue.h"
#include "checker/history/workloads/cell.h"
#include "checker/history/workloads/kv_strings.h"

namespace tsafe {
namespace {

using namespace kv;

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

// And no compare-and-set that returns false.
bool has_only_text(const Problem& problem) {
  return is_text(normal(problem.initial)) && all(problem.tasks, [](const Task& task) {
           const Access access = kv_access(*task.operation);
           return !access.differs && is_text(normal(access.needs)) && is_text(normal(access.gives));
         });
}

class KvWorkload : public Specified<Kv> {
  [[nodiscard]] std::unique_ptr<Object> fast_object(const Problem& problem) const override {
    if (!any(problem.tasks, [](const Task& task) { return task->function == Append; })) {
      return cell_object(problem, normal(problem.initial),
                         [&](TaskId task) { return kv_access(*problem[task].operation); });
    }
    if (const auto accesses = decode_appends(problem); !accesses.empty()) {
      return cell_object(problem, kEmptyString, [&](TaskId task) { return accesses[task]; });
    }
    return has_only_text(problem) ? prefix_object(problem) : Specified::fast_object(problem);
  }

  // Among other values, an append needs some put before it.
  [[nodiscard]] bool knows_all_feeders(const Problem& problem) const override {
    return has_only_text(problem);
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
