// The checker against brute force, from definitions that are written out again here.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "checker/history/check.h"
#include "checker/history/workloads/catalogue.h"
#include "tests/effort.h"
#include "traces/import/record.h"

namespace tsafe::test {
namespace {

using Numbers = std::vector<int>;  // States and results. 0 stands for null.

struct Call {
  std::string f;
  int a = 0, b = 0;
  Numbers result;
  Outcome outcome = Outcome::Ok;
  int process = 0;
  int call = 0, ret = 0;  // Events.
};

using Outcomes = std::vector<std::pair<Numbers, Numbers>>;  // Each a next state and a result.

Outcomes removals(const std::string& workload, const Numbers& state) {
  if (state.empty()) return {{state, {}}};
  Outcomes outcomes;
  for (std::size_t i = 0; i < state.size(); ++i) {
    if ((workload == "fifo-queue" && i > 0) || (workload == "stack" && i + 1 < state.size()))
      continue;
    Numbers next = state;
    next.erase(next.begin() + static_cast<std::ptrdiff_t>(i));
    outcomes.push_back({next, {state[i]}});
  }
  return outcomes;
}

// The state is a count of revisions, and then the value and revision of keys 0 and 1. A txn puts
// `a` to key b % 2, or deletes it if `a` is 1. If b / 2 is not 0, the key must be at revision b / 2
// - 1.
Outcomes perform_etcd(Numbers state, const Call& call) {
  state.resize(5);
  if (call.f == "range") return {{state, state}};
  int& value = state[1 + call.b % 2 * 2];
  int& modified = state[2 + call.b % 2 * 2];
  const bool succeeds = call.b < 2 || modified == call.b / 2 - 1;
  const bool deletes = succeeds && call.a == 1 && value != 0;
  if (deletes || (succeeds && call.a != 1)) {
    ++state[0];
    value = deletes ? 0 : call.a;
    modified = deletes ? 0 : state[0] + 1;
  }
  return {{state, {state[0], succeeds ? 1 : 0, deletes ? 1 : 0}}};
}

std::pair<std::string, std::string> etcd_request_and_response(const Call& call) {
  Numbers result = call.result;
  result.resize(5);
  if (call.f == "range") {
    std::vector<std::string> kvs;
    for (const int key : {0, 1}) {
      if (result[1 + 2 * key] == 0) continue;
      kvs.push_back(fmt::format(R"({{"Key":"{}","Value":{},"ModRevision":{}}})", key,
                                result[1 + 2 * key], result[2 + 2 * key]));
    }
    return {R"({"Range":{"Start":"0","End":"2"}})",
            fmt::format(R"({{"Revision":{},"Range":{{"Count":{},"KVs":[{}]}}}})", result[0] + 1,
                        kvs.size(), fmt::join(kvs, ","))};
  }
  const std::string guard =
      fmt::format(R"({{"Key":"{}","ExpectedRevision":{}}})", call.b % 2, call.b / 2 - 1);
  const std::string step =
      call.a == 1
          ? fmt::format(R"({{"Type":"delete-operation","Delete":{{"Key":"{}"}}}})", call.b % 2)
          : fmt::format(R"({{"Type":"put-operation","Put":{{"Key":"{}","Value":{}}}}})", call.b % 2,
                        call.a);
  return {fmt::format(R"({{"Txn":{{"Conditions":[{}],"OperationsOnSuccess":[{}]}}}})",
                      call.b < 2 ? "" : guard, step),
          fmt::format(R"({{"Revision":{},"Txn":{{"Failure":{},"Results":[{}]}}}})", result[0] + 1,
                      result[1] == 0,
                      result[1] == 0 ? "" : fmt::format(R"({{"Deleted":{}}})", result[2]))};
}

Outcomes perform(const std::string& workload, Numbers state, const Call& call) {
  if (workload == "etcd") return perform_etcd(state, call);
  const auto one = [](int value) { return value == 0 ? Numbers() : Numbers{value}; };
  const std::string& f = call.f;
  if (f == "read" || f == "get") return {{state, state}};
  if (f == "write" || f == "put" || f == "delete") return {{one(f == "delete" ? 0 : call.a), {}}};
  if (f == "cas")
    return {state == one(call.a) ? std::pair(one(call.b), Numbers{1})
                                 : std::pair(state, Numbers{0})};
  if (f == "acquire" || f == "release")
    return {{one(f == "acquire" ? 1 : 0), {state.empty() == (f == "acquire") ? 1 : 0}}};
  if (f == "dequeue" || f == "pop") return removals(workload, state);
  if (f == "txn") {  // Reads one of two registers, and writes the other unless `a` is 0.
    state.resize(2);
    const Numbers result = one(state[call.b % 2]);
    if (call.a != 0) state[1 - call.b % 2] = call.a;
    return {{state, result}};
  }
  if (workload == "counter") return {{one((state.empty() ? 0 : state[0]) + call.a), {}}};
  state.push_back(call.a);
  if (workload != "set") return {{state, {}}};
  const std::set<int> distinct(state.begin(), state.end());
  return {{{distinct.begin(), distinct.end()}, {}}};
}

const std::map<std::string, std::vector<std::string>> kMixes{
    {"register", {"read", "write"}},
    {"cas-register", {"read", "write", "cas", "cas"}},
    {"multi-register", {"txn"}},
    {"mutex", {"acquire", "release"}},
    {"kv", {"get", "get", "put", "append", "append", "cas", "delete"}},
    {"counter", {"add", "read"}},
    {"set", {"add", "read"}},
    {"fifo-queue", {"enqueue", "dequeue"}},
    {"unordered-queue", {"enqueue", "dequeue"}},
    {"stack", {"push", "pop"}},
    {"etcd", {"range", "txn", "txn"}}};

// A run of the real object, perhaps with a result or two spoilt afterwards.
struct Trial {
  Trial(std::string name, unsigned seed, int most_calls) : workload(std::move(name)), random(seed) {
    const int size = 2 + below(most_calls - 1);
    std::vector<int> open(1 + below(5), -1);
    std::vector<int> unperformed;
    const int unknown_share = below(3) * 2;
    int event = 0;
    while (std::ssize(calls) < size || any(open, [](int call) { return call >= 0; })) {
      const int process = below(static_cast<int>(open.size()));
      if (!unperformed.empty() && below(4) == 0) {
        std::swap(unperformed[below(static_cast<int>(unperformed.size()))], unperformed.back());
        run(calls[unperformed.back()]);
        unperformed.pop_back();
      } else if (open[process] < 0 && std::ssize(calls) < size) {
        unperformed.push_back(open[process] = static_cast<int>(calls.size()));
        calls.push_back(draw(process, ++event));
      } else if (open[process] >= 0) {
        Call& call = calls[open[process]];
        if (below(10) < unknown_share) {
          call.outcome = Outcome::Info;
        } else if (std::erase(unperformed, open[process]) > 0) {
          run(call);
        }
        call.ret = ++event;
        open[process] = -1;
      }
    }
    for (int spoilt = below(3); spoilt > 0; --spoilt) spoil(calls[below(size)], calls[below(size)]);
  }

  int below(int n) { return static_cast<int>(random() % n); }

  Call draw(int process, int event) {
    const auto& mix = kMixes.at(workload);
    Call call{mix[below(static_cast<int>(mix.size()))],
              1 + below(values),
              1 + below(values),
              {},
              Outcome::Ok,
              process,
              event};
    if (call.f == "cas" && workload == "kv" && no_cas) call.f = "append";
    if (unique) (call.f == "cas" ? call.b : call.a) = static_cast<int>(calls.size()) + 1;
    if (call.f == "cas" && below(2) == 0) call.a = state.size() == 1 ? state[0] : 0;
    if (workload == "multi-register" && below(3) == 0) call.a = 0;
    if (workload == "etcd") call.b = below(2) + 2 * below(5);
    if (call.f == "append" && no_appends) call.f = "put";

    if (workload == "counter" && values == 3) call.a -= 2;
    return call;
  }

  void run(Call& call) {
    const Outcomes outcomes = perform(workload, state, call);
    std::tie(state, call.result) = outcomes[below(static_cast<int>(outcomes.size()))];
    if (is_attempt(call) && call.result[0] == 0 && call.outcome == Outcome::Ok && !reports_refusals)
      call.outcome = Outcome::Fail;
  }

  static bool is_attempt(const Call& call) {
    return call.f == "cas" || call.f == "acquire" || call.f == "release";
  }

  void spoil(Call& call, const Call& other) {
    if (call.outcome == Outcome::Info) return;
    if (workload == "etcd" && (other.result.empty() || (call.a == 1) != (other.a == 1))) return;
    if (is_attempt(call)) {
      call.outcome = Outcome::Ok;
      call.result = {reports_refusals ? below(2) : 1};
    } else if (call.f == other.f && below(4) != 0) {
      call.result = other.result;
    } else if (below(2) == 0) {
      call.outcome = Outcome::Fail;
    }
  }

  [[nodiscard]] int time_of(int event) const { return event / tick; }
  [[nodiscard]] bool precedes(const Call& a, const Call& b) const {
    if (a.outcome != Outcome::Ok) return false;
    if (tick == 1) return a.ret < b.call;
    return time_of(a.ret) + slack < time_of(b.call) - slack ||
           (a.process == b.process && a.call < b.call);
  }

  [[nodiscard]] bool linearizable(const std::vector<Call>& some) const {
    std::set<std::pair<unsigned, Numbers>> seen{{}};
    for (std::vector<std::pair<unsigned, Numbers>> stack(1); !stack.empty();) {
      const auto [done, now] = stack.back();
      stack.pop_back();
      std::vector<const Call*> left;
      for (std::size_t i = 0; i < some.size(); ++i) {
        if ((done >> i & 1) == 0 && some[i].outcome != Outcome::Fail) left.push_back(&some[i]);
      }
      if (all(left, [](const Call* call) { return call->outcome == Outcome::Info; })) return true;
      for (const Call* const call : left) {
        if (any(left, [&](const Call* other) { return precedes(*other, *call); })) continue;
        for (const auto& [next, result] : perform(workload, now, *call)) {
          const std::pair node(done | 1U << (call - some.data()), next);
          if ((call->outcome == Outcome::Info || result == call->result) &&
              seen.insert(node).second)
            stack.push_back(node);
        }
      }
    }
    return false;
  }

  Value value_of(const Numbers& numbers, ValuePool& pool) const {
    if (workload != "kv")
      return numbers.empty() || numbers[0] == 0 ? Value::null() : Value::integer(numbers[0]);
    std::string text;
    for (const int number : numbers) text += number == 0 ? "" : std::to_string(number) + ",";
    return pool.string(text);
  }

  std::pair<Value, Value> input_and_output(const Call& call, ValuePool& pool) const {
    if (workload == "etcd") {
      const auto [request, response] = etcd_request_and_response(call);
      return {parse_json(request, pool), parse_json(response, pool)};
    }
    const Value a = value_of({call.a}, pool);
    if (is_attempt(call))
      return {pool.list({a, value_of({call.b}, pool)}), Value::boolean(call.result == Numbers{1})};
    if (call.f == "txn") {
      const auto steps = [&](Value read) {
        std::vector list{pool.list({Value::word("read"), Value::integer(call.b % 2), read})};
        if (call.a != 0)
          list.push_back(pool.list({Value::word("write"), Value::integer(1 - call.b % 2), a}));
        return pool.list(list);
      };
      return {steps(Value::null()), steps(value_of(call.result, pool))};
    }
    if (workload == "counter" && call.f == "add") return {Value::integer(call.a), Value::null()};
    if (workload == "set" && call.f == "read") {
      std::vector<Value> elements;
      for (const int element : call.result)
        elements.insert(elements.begin(), Value::integer(element));
      return {Value::null(), pool.list(elements)};
    }
    const bool asks = call.f == "read" || call.f == "get" || call.f == "dequeue" || call.f == "pop";
    return {asks || call.f == "delete" ? Value::null() : a, value_of(call.result, pool)};
  }

  [[nodiscard]] History history() const {
    History made{.functions = kMixes.at(workload),
                 .order = tick == 1 ? Order::File : Order::Time,
                 .timed = true};
    for (int process = 0; process < 5; ++process) made.processes.push_back(Value::integer(process));
    const auto moment = [&](std::uint32_t event) {
      return Moment{Value::integer(time_of(static_cast<int>(event))), event, event};
    };
    for (const Call& call : calls) {
      const auto [input, output] = input_and_output(call, *made.values);
      const auto function =
          std::find(made.functions.begin(), made.functions.end(), call.f) - made.functions.begin();
      made.operations.push_back({input, call.outcome == Outcome::Ok ? output : Value::null(),
                                 Value::null(), moment(call.call), moment(call.ret),
                                 static_cast<std::uint32_t>(call.process),
                                 static_cast<std::uint16_t>(function), call.outcome});
    }
    return made;
  }

  std::string workload;
  std::mt19937 random;
  int values = 1 + below(3);
  bool unique = below(2) == 0;
  bool reports_refusals = below(4) == 0;
  bool no_appends = below(4) == 0;
  bool no_cas = below(2) == 0;
  int tick =
      below(3) == 0 ? 2 + below(3) : 1;  // Events to a unit of time. At 1, the file's order counts.
  int slack = tick > 1 ? below(2) : 0;
  Numbers state;
  std::vector<Call> calls;
};

// Most operations, nearly in the order of their calls.
Evidence forged(const History& history, std::mt19937& random) {
  std::multimap<std::uint32_t, std::uint32_t> calls;
  const std::uint32_t spread = 1 + random() % 12;
  for (const Operation& operation : history.operations) {
    if (random() % (operation.known() ? 30 : 2) != 0)
      calls.emplace(operation.call.event + random() % spread, operation.call.event);
  }
  Evidence evidence;
  for (const auto& [place, call] : calls) evidence.calls.push_back(call);
  return evidence;
}

class RandomHistories : public ::testing::TestWithParam<std::string> {};

TEST_P(RandomHistories, GetTheVerdictOfBruteForceWithFastPathsOnAndOff) {
  const Workloads workloads = built_in_workloads();
  const Budget budget;
  Progress progress;
  std::map<Verdict, int> counts;
  for (int seed = 0; seed < scaled(4000); ++seed) {
    SCOPED_TRACE(seed);
    const Trial trial(GetParam(), seed, seed % 4 == 0 ? 16 : 10);
    History history = trial.history();
    const Subject subject(history, {.workload = GetParam(), .clock_slack = 1.0 * trial.slack},
                          workloads);
    const bool empty =
        !any(trial.calls, [](const Call& call) { return call.outcome == Outcome::Ok; });
    const Verdict expected = empty                             ? Verdict::Unknown
                             : trial.linearizable(trial.calls) ? Verdict::Ok
                                                               : Verdict::Violation;
    ++counts[expected];

    std::mt19937 random(seed);
    for (int i = 0; expected == Verdict::Violation && i < 30; ++i)
      ASSERT_EQ(verify(subject, forged(history, random), budget).verdict, Verdict::Violation);

    for (const Tuning tuning : {Tuning{true}, Tuning{false}, Tuning{true, 1}, Tuning{false, 1}}) {
      const Judgement judgement = check(subject, budget, progress, tuning);
      ASSERT_EQ(judgement.verdict, expected) << tuning.fast_paths << " " << tuning.patience;
      if (expected != Verdict::Violation) continue;
      std::vector<Call> minimal;
      for (const Operation* const operation : judgement.anomalies.at(0).operations)
        minimal.push_back(trial.calls[operation - history.operations.data()]);
      ASSERT_FALSE(trial.linearizable(minimal));
    }
  }
  EXPECT_GT(counts[Verdict::Ok], scaled(1000));
  EXPECT_GT(counts[Verdict::Violation], scaled(150));
}

// Refutations by a part of the history rest on this.
TEST_P(RandomHistories, StayLinearizableWithoutWhatFeedsNothing) {
  const Workloads workloads = built_in_workloads();
  for (int seed = 0; seed < scaled(4000); ++seed) {
    const Trial trial(GetParam(), seed, 10);
    History history = trial.history();
    const Subject subject(history, {.workload = GetParam(), .clock_slack = 1.0 * trial.slack},
                          workloads);
    const Part& part = subject.parts.at(0);
    const Problem problem = problem_of(history, part.operations, subject.clock, part.initial);
    if (!subject.workload->knows_all_feeders(problem) || !trial.linearizable(trial.calls)) continue;
    std::mt19937 random(seed);
    for (int i = 0; i < 4; ++i) {
      TaskSet kept(problem.size());
      for (std::uint8_t& flag : kept) flag = random() % 4 == 0 ? 1 : 0;
      subject.workload->keep_feeders(problem, kept);
      std::vector<Call> calls;
      for (const Operation* const operation : part.operations) {
        if (any(problem.ids(),
                [&](TaskId id) { return kept[id] != 0 && problem[id].operation == operation; }))
          calls.push_back(trial.calls[operation - history.operations.data()]);
      }
      ASSERT_TRUE(trial.linearizable(calls)) << seed;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, RandomHistories,
                         ::testing::Values("register", "cas-register", "multi-register", "mutex",
                                           "kv", "counter", "set", "fifo-queue", "unordered-queue",
                                           "stack", "etcd"),
                         [](const auto& info) {
                           std::string name = info.param;
                           std::replace(name.begin(), name.end(), '-', '_');
                           return name;
                         });

}  // namespace
}  // namespace tsafe::test
