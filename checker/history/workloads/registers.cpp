// register, cas-register, mutex and multi-register.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <set>

#include "checker/history/specification.h"
#include "checker/history/workloads/catalogue.h"
#include "checker/history/workloads/cell.h"

namespace tsafe {
namespace {

template <Access (*AccessOf)(const Operation&)>
struct CellSpec {
  using State = Value;
  static constexpr auto access_of = AccessOf;

  static State initial(Value given) { return given; }
  static State anything() { return {}; }
  static bool apply(State& value, const Operation& operation) {
    return AccessOf(operation).apply(value);
  }
  static bool observes(const Operation& operation) { return AccessOf(operation).observes(); }
  static std::string describe(State value) { return value.brief(); }
};

enum { Read, Write, Cas };

Access register_access(const Operation& operation) {
  if (operation.function == Read) return {.needs = operation.known() ? operation.output : Value()};
  if (operation.function == Write) return {.gives = operation.input};
  return compare_and_set(operation.input[0], operation.input[1], operation);
}

struct Register : CellSpec<register_access> {
  static constexpr auto kName = "register";
  static constexpr std::array kFunctions{"read", "write"};

  static std::string fault_in(const Operation& operation) {
    if (operation.function == Cas && !operation.input.is_pair()) return "cas takes [expected, new]";
    const bool lost = operation.function == Write && operation.input.is_null() &&
                      !operation.output.is_null() && !operation.output.is(Value::Kind::Boolean);
    return lost ? "a write's value must be in its call" : "";
  }
};

struct CasRegister : Register {
  static constexpr auto kName = "cas-register";
  static constexpr std::array kFunctions{"read", "write", "cas"};
};

Access mutex_access(const Operation& operation) {
  const bool acquires = operation.function == 0;
  return compare_and_set(Value::boolean(!acquires), Value::boolean(acquires), operation);
}

struct Mutex : CellSpec<mutex_access> {
  static constexpr auto kName = "mutex";
  static constexpr std::array kFunctions{"acquire", "release"};

  static std::string fault_in_initial(Value given) {
    return given.is_null() || given.is(Value::Kind::Boolean) ? "" : "true for held, or false";
  }
  static State initial(Value given) { return Value::boolean(given == Value::boolean(true)); }
  static std::string describe(State held) { return held == Value::boolean(true) ? "held" : "free"; }
};

template <class Spec>
class CellWorkload : public Specified<Spec> {
  [[nodiscard]] std::unique_ptr<Object> fast_object(const Problem& problem) const override {
    return cell_object(problem, Spec::initial(problem.initial), Spec::access_of);
  }
  [[nodiscard]] bool feeds(const Operation& source, const Operation& user) const override {
    return Spec::access_of(user).fed_by(Spec::access_of(source));
  }
  [[nodiscard]] bool resets(const Operation& /*operation*/) const override { return true; }
};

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

class MultiRegisterWorkload : public Specified<MultiRegister> {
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

void add_register_workloads(Workloads& workloads) {
  workloads.push_back(std::make_shared<CellWorkload<Register>>());
  workloads.push_back(std::make_shared<CellWorkload<CasRegister>>());
  workloads.push_back(std::make_shared<MultiRegisterWorkload>());
  workloads.push_back(std::make_shared<CellWorkload<Mutex>>());
}

}  // namespace tsafe
