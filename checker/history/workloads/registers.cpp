// register, cas-register and mutex.

#include <array>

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
    if (operation.function == Read) return {};
    return operation.function == Cas ? fault_in_cas(operation) : fault_in_argument(operation);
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

  static std::string fault_in(const Operation& operation) {
    return has_clear_reply(operation) ? ""
                                      : "the reply must be true, false, or the call's own value";
  }
  static std::string fault_in_initial(Value given) {
    return given.is_null() || given.is(Value::Kind::Boolean) ? "" : "true for held, or false";
  }
  static State initial(Value given) { return Value::boolean(given == Value::boolean(true)); }
  static std::string describe(State held) { return held == Value::boolean(true) ? "held" : "free"; }
};

template <class Spec>
class CellWorkload : public Specified<Spec> {
  [[nodiscard]] std::unique_ptr<Object> fast_object(const Problem& problem) const override {
    return cell_object(problem, Spec::initial(problem.initial),
                       [&](TaskId task) { return Spec::access_of(*problem[task].operation); });
  }
  [[nodiscard]] std::optional<Decision> monitor(const Problem& problem,
                                                const Budget& /*budget*/) const override {
    return decide_by_zones(problem, Spec::initial(problem.initial),
                           [&](TaskId task) { return Spec::access_of(*problem[task].operation); });
  }
  [[nodiscard]] bool feeds(const Operation& source, const Operation& user) const override {
    return Spec::access_of(user).fed_by(Spec::access_of(source));
  }
  [[nodiscard]] bool is_plainest() const override { return std::is_same_v<Spec, Register>; }
  [[nodiscard]] bool resets(const Operation& /*operation*/) const override { return true; }

  [[nodiscard]] std::string complaint(const Problem& problem, TaskId culprit) const override {
    const Access access = Spec::access_of(*problem[culprit].operation);
    if (problem.starts_anywhere || access.differs ||
        access.needs == Spec::initial(problem.initial) || any(problem.tasks, [&](const Task& task) {
          return access.fed_by(Spec::access_of(*task.operation));
        })) {
      return {};
    }
    return "by its return, nothing has made it " + Spec::describe(access.needs);
  }
};

}  // namespace

void add_register_workloads(Workloads& workloads) {
  workloads.push_back(std::make_shared<CellWorkload<Register>>());
  workloads.push_back(std::make_shared<CellWorkload<CasRegister>>());
  workloads.push_back(std::make_shared<CellWorkload<Mutex>>());
}

}  // namespace tsafe
