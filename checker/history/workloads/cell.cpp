// All values that no task needs are one state. A task is linearized early only if its value leads,
// through compare-and-sets, to one that a waiting task needs.
#include "checker/history/workloads/cell.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <array>

namespace tsafe {
namespace {

class CellObject final : public Object {
 public:
  CellObject(const Problem& problem, Value initial, const std::function<Access(TaskId)>& access_of)
      : problem_(problem), steps_(problem.size()) {
    absl::flat_hash_map<Value, Token> tokens;
    for (const TaskId id : problem.ids()) {
      const Access access = access_of(id);
      if (access.needs.absent()) continue;
      steps_[id].needs =
          tokens.try_emplace(access.needs, kFirstValue + tokens.size()).first->second;
      steps_[id].differs = access.differs;
      any_differs_ |= access.differs;
    }
    const auto token_of = [&](Value value) {
      const auto found = tokens.find(value);
      return found == tokens.end() ? kUnobserved : found->second;
    };
    initial_ = problem.starts_anywhere ? kAny : token_of(initial);
    for (Closure& closure : closures_) closure.marks.resize(kFirstValue + tokens.size());

    absl::flat_hash_set<std::pair<std::uint64_t, TaskId>> seen;
    for (const TaskId id : problem.ids()) {
      const Access access = access_of(id);
      if (!access.observes()) steps_[id].gives = token_of(access.gives);
      if (problem[id].known() || effect(id) == Effect::Idle) continue;
      if (seen.emplace(*kind_of(id), problem[id].previous).second)
        unknown_givers_[steps_[id].gives].push_back(id);
    }
  }

  State initial() override { return initial_; }
  State unobserved() override { return kUnobserved; }

  State step(State state, TaskId task) override {
    const Step& step = steps_[task];
    if (step.differs) return state == step.needs ? kIllegal : state;
    if (step.needs != kAny && state != step.needs && state != kAny) return kIllegal;
    return step.gives != kAny ? step.gives : step.needs;
  }

  Effect effect(TaskId task) override {
    const Step& step = steps_[task];
    if (!problem_[task].known() &&
        (step.gives == kAny || (step.gives == kUnobserved && !any_differs_)))
      return Effect::Idle;
    return step.gives == kAny   ? Effect::Observes
           : step.needs == kAny ? Effect::Overwrites
                                : Effect::Updates;
  }

  std::optional<std::uint64_t> kind_of(TaskId task) override {
    return std::uint64_t{steps_[task].needs} << 32 | steps_[task].gives;
  }

  void consider(const Situation& situation) override {
    situation_ = situation;
    for (Closure& closure : closures_) closure.ready = false;
  }

  bool worthwhile(TaskId task, State after, bool for_first) override {
    if (!for_first && problem_[task].known()) return true;
    const Closure& closure = wanted(for_first);
    return closure.everything || closure.marks[after] == closure.mark;
  }

  bool shortlist(std::vector<TaskId>& unknown) override {
    const Closure& closure = wanted(false);
    if (closure.everything) return false;
    for (const Token value : closure.values)
      for_unknown_givers(value, [&](TaskId task) { unknown.push_back(task); });
    return true;
  }

 private:
  using Token = std::uint32_t;
  static constexpr Token kAny = 0, kUnobserved = 1, kFirstValue = 2;

  struct Step {
    Token needs : 31 = kAny;
    bool differs : 1 = false;
    Token gives = kAny;
  };
  // The values from which a needed one can be reached, the nearest first.
  struct Closure {
    bool ready = false;
    bool everything = false;
    std::vector<Token> values;
    std::vector<std::uint32_t> marks;
    std::uint32_t mark = 0;
  };

  template <class Visit>
  void for_unknown_givers(Token value, const Visit& visit) const {
    const auto givers = unknown_givers_.find(value);
    if (givers == unknown_givers_.end()) return;
    for (const TaskId task : givers->second) {
      if (problem_[task].call > situation_.instant) return;
      visit(task);
    }
  }

  const Closure& wanted(bool for_first) {
    Closure& closure = closures_[for_first ? 1 : 0];
    if (std::exchange(closure.ready, true)) return closure;
    if (++closure.mark == 0) std::fill(closure.marks.begin(), closure.marks.end(), closure.mark++);
    closure.values.clear();
    closure.everything = false;
    const auto add_need = [&](TaskId task) {
      const Step& step = steps_[task];
      closure.everything |= step.differs;
      if (step.needs != kAny &&
          std::exchange(closure.marks[step.needs], closure.mark) != closure.mark)
        closure.values.push_back(step.needs);
    };
    for (const TaskId task : for_first ? situation_.waiting.first(1) : situation_.waiting)
      add_need(task);
    for (std::size_t i = 0; i < closure.values.size(); ++i) {
      const Token value = closure.values[i];
      for (const TaskId task : situation_.waiting) {
        if (steps_[task].gives == value) add_need(task);
      }
      if (situation_.with_unknown) for_unknown_givers(value, add_need);
    }
    return closure;
  }

  const Problem& problem_;
  std::vector<Step> steps_;
  Token initial_;
  bool any_differs_ = false;
  absl::flat_hash_map<Token, std::vector<TaskId>> unknown_givers_;
  Situation situation_{};
  std::array<Closure, 2> closures_;
};

}  // namespace

bool Access::apply(Value& value) const {
  if (differs) return value != needs;
  if (!needs.absent() && !value.absent() && value != needs) return false;
  value = gives.or_else(needs).or_else(value);
  return true;
}

Access compare_and_set(Value expected, Value replacement, const Operation& operation) {
  if (operation.output == Value::boolean(false)) return {.needs = expected, .differs = true};
  return {expected, replacement};
}

bool has_clear_reply(const Operation& operation) {
  const Value output = operation.output;
  return output.is_null() || output.is(Value::Kind::Boolean) || output == operation.input ||
         output == Value::word("ok");
}

std::string fault_in_cas(const Operation& operation) {
  if (!operation.input.is_pair()) return "cas takes [expected, new]";
  return has_clear_reply(operation)
             ? ""
             : "the reply to a cas must be true, false, or its own arguments";
}

std::unique_ptr<Object> cell_object(const Problem& problem, Value initial,
                                    const std::function<Access(TaskId)>& access_of) {
  return std::make_unique<CellObject>(problem, initial, access_of);
}

}  // namespace tsafe
