#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>
#include <absl/container/node_hash_map.h>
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

// A state is a token for each key, and all values that nobody reads share one. An unknown task is
// of use only until the last read of a value that it writes has returned.
class MultiRegisterObject final : public Object {
 public:
  static constexpr std::size_t kMostKeys = 32;  // Past this, sparse states are smaller.

  explicit MultiRegisterObject(const Problem& problem) : problem_(problem) {
    for (const Task& task : problem.tasks) {
      for (const Value step : MultiRegister::steps_of(*task.operation)) {
        if (task.known() && MultiRegister::reads(step)) note_read(step, task);
      }
    }
    absl::flat_hash_set<std::pair<Value, TaskId>> kinds;
    for (const TaskId id : problem.ids()) {
      const Instant until = add_steps(problem[id]);
      if (!problem[id].known() && until > 0 &&
          kinds.emplace(problem[id]->input, problem[id].previous).second) {
        useful_.push_back({id, problem[id].call, until});
      }
    }
  }

  [[nodiscard]] bool suits() const { return keys_.size() <= kMostKeys; }

  State initial() override {
    scratch_.assign(keys_.size(), kAny);
    for (const auto& [key, place] : keys_) {
      if (!problem_.starts_anywhere)
        scratch_[place] = token_of(key, initial_for(key, problem_.initial));
    }
    return intern();
  }

  State step(State state, TaskId task) override {
    scratch_ = *states_[state];
    for (const auto [key, token, reads] : steps_of(task)) {
      if (reads && scratch_[key] != token && scratch_[key] != kAny) return kIllegal;
      scratch_[key] = token;
    }
    return scratch_ == *states_[state] ? state : intern();
  }

  Effect effect(TaskId task) override {
    if (!MultiRegister::observes(*problem_[task].operation)) return Effect::Updates;
    return problem_[task].known() ? Effect::Observes : Effect::Idle;
  }

  void consider(const Situation& situation) override {
    instant_ = situation.instant;
    waiting_ = situation.waiting;
  }

  // A value with only one source must not go while a read still needs it.
  bool dooms(TaskId task, State before, State after) override {
    return any(steps_of(task), [&](const Step& own) {
      const Token lost = (*states_[before])[own.key];
      if (lost <= kUnobserved || lost == (*states_[after])[own.key] || uses_[lost].sources > 1)
        return false;
      return uses_[lost].last_call > instant_ || any(waiting_, [&](TaskId other) {
               return other != task && !problem_[other].optional &&
                      any(steps_of(other),
                          [&](const Step& step) { return step.reads && step.token == lost; });
             });
    });
  }

  bool shortlist(std::vector<TaskId>& unknown) override {
    for (const auto& [task, from, until] : useful_) {
      if (from < instant_ && instant_ <= until) unknown.push_back(task);
    }
    return true;
  }

 private:
  using Token = std::uint32_t;
  using Tokens = absl::InlinedVector<Token, 4>;
  static constexpr Token kAny = 0, kUnobserved = 1;

  struct Step {
    std::uint32_t key;
    Token token;
    bool reads;
  };
  struct Use {
    TaskId task;
    Instant from;
    Instant until;
  };

  struct TokenUse {
    Instant last_call = 0;  // Of a read that must happen.
    Instant last_return = 0;
    int sources = 0;
  };

  [[nodiscard]] std::span<const Step> steps_of(TaskId task) const {
    return std::span(steps_).subspan(starts_[task], starts_[task + 1] - starts_[task]);
  }

  void note_read(Value step, const Task& task) {
    keys_.try_emplace(step[1], keys_.size());
    const auto [entry, added] = tokens_.try_emplace({step[1], step[2]}, uses_.size());
    if (added)
      uses_.push_back(
          {.sources = problem_.starts_anywhere || step[2] == initial_for(step[1], problem_.initial)
                          ? 1
                          : 0});
    TokenUse& use = uses_[entry->second];
    if (!task.optional) use.last_call = std::max(use.last_call, task.call);
    use.last_return = std::max(use.last_return, task.ret);
  }

  [[nodiscard]] Token token_of(Value key, Value value) const {
    const auto found = tokens_.find(std::pair(key, value));
    return found == tokens_.end() ? kUnobserved : found->second;
  }

  // Returns when the last read of anything that it writes returns.
  Instant add_steps(const Task& task) {
    Instant until = 0;
    for (const Value step : MultiRegister::steps_of(*task.operation)) {
      const bool reads = MultiRegister::reads(step);
      const auto key = keys_.find(step[1]);
      if (key == keys_.end() || (reads && !task.known())) continue;
      steps_.push_back({key->second, token_of(step[1], step[2]), reads});
      TokenUse& use = uses_[steps_.back().token];
      if (!reads)
        use.sources = std::min(2, use.sources + (!task.known() && problem_.reuses_unknown ? 2 : 1));
      until = std::max(until, use.last_return);
    }
    starts_.push_back(steps_.size());
    return until;
  }

  State intern() {
    const auto [entry, added] = numbers_.try_emplace(scratch_, states_.size());
    if (added) states_.push_back(&entry->first);
    return entry->second;
  }

  const Problem& problem_;
  absl::flat_hash_map<Value, std::uint32_t> keys_;  // Those that somebody reads.
  absl::flat_hash_map<std::pair<Value, Value>, Token> tokens_;
  std::vector<TokenUse> uses_{2};  // By token.
  std::vector<Step> steps_;
  std::vector<std::size_t> starts_{0};
  std::vector<Use> useful_;
  absl::node_hash_map<Tokens, State> numbers_;
  std::vector<const Tokens*> states_;
  Tokens scratch_;
  Instant instant_ = 0;
  std::span<const TaskId> waiting_;
};

class MultiRegisterWorkload : public Specified<MultiRegister> {
  [[nodiscard]] std::unique_ptr<Object> fast_object(const Problem& problem) const override {
    auto object = std::make_unique<MultiRegisterObject>(problem);
    return object->suits() ? std::move(object) : Specified::fast_object(problem);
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
