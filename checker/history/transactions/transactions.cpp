#include "checker/history/transactions/transactions.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>
#include <tbb/parallel_sort.h>

#include "checker/history/transactions/in_parallel.h"
#include "traces/decimal.h"

namespace tsafe::txn {
namespace {

constexpr std::size_t kMostSteps = 1'000'000'000;

enum class Verb { None, Read, Write, Append };

Verb verb_of(Value word) {
  if (word == Value::word("r")) return Verb::Read;
  if (word == Value::word("w")) return Verb::Write;
  if (word == Value::word("append")) return Verb::Append;
  const std::string name = absl::AsciiStrToLower(std::string(word.text()));
  const absl::string_view bare = absl::StripPrefix(name, ":");
  if (bare == "r" || bare == "read") return Verb::Read;
  if (bare == "w" || bare == "write") return Verb::Write;
  return bare == "append" ? Verb::Append : Verb::None;
}

bool is_list(Value value) { return value.is_null() || value.is(Value::Kind::List); }

class Flattener {
 public:
  Flattener(Transactions& txns, const Reading& reading)
      : txns_(txns), history_(*txns.history), reading_(reading) {}

  void run() {
    const std::vector<Operation>& operations = history_.operations;
    std::vector<TxnId> latest(history_.processes.size(), kNone);
    txns_.steps.reserve(4 * operations.size());
    for (TxnId id = 0; id < operations.size(); ++id) {
      const Operation& operation = operations[id];
      Transaction& txn = txns_.all[id];
      if (operation.key.is_null() != operations[0].key.is_null())
        history_.reject(operation.call.line, "some operations have a key and some have none");
      txn.operation = &operation;
      txn.outcome = operation.outcome;
      txn.call = operation.call.event;
      txn.ret = operation.known() ? operation.ret.event : kNever;
      txn.begin = txns_.steps.size();
      add_steps(operation);
      txn.end = txns_.steps.size();
      if (history_.processes[operation.process].is_null() || txn.failed()) continue;
      txn.previous = latest[operation.process];
      if (txn.known()) latest[operation.process] = id;
    }
  }

 private:
  void add_steps(const Operation& operation) {
    const std::span<const Value> steps = recorded_steps(operation);
    const bool answered = operation.known() && !operation.output.is_null();
    const std::uint32_t line = answered ? operation.ret.line : operation.call.line;
    if (!(answered ? operation.output : operation.input).is(Value::Kind::List)) {
      if (operation.outcome == Outcome::Fail && operation.input.is_null()) return;
      history_.reject(line, fmt::format("a transaction's value must be a list of [r key value] and "
                                        "[{} key value]; if it has another name, use --map",
                                        reading_.lists ? "append" : "w"));
    }
    if (answered && !operation.input.is_null()) require_match(operation);
    if (txns_.steps.size() + steps.size() > kMostSteps)
      history_.reject(line, "a history may have at most a billion reads and writes");
    for (const Value step : steps) {
      const Verb verb = verb_of(step[0]);
      const bool writes = verb != Verb::Read;
      if ((writes && verb != (reading_.lists ? Verb::Append : Verb::Write)) ||
          (step.items().size() != 3 && (writes || answered || !step.is_pair()))) {
        history_.reject(line, fmt::format("{} is neither [r key value] nor [{} key value]",
                                          step.brief(), reading_.lists ? "append" : "w"));
      }
      if (!writes && !operation.known()) continue;
      if (!writes && !answered)
        history_.reject(operation.ret.line,
                        "the reply has no value; if that has another name, use --map");
      if (!writes && reading_.lists && !is_list(step[2]))
        history_.reject(line, fmt::format("{} must read a list, or null", step.brief()));
      txns_.steps.push_back({.value = step[2],
                             .key = number_of(key_of(history_, operation, step), step[1]),
                             .writes = writes});
    }
  }

  void require_match(const Operation& operation) const {
    const auto matches = [](Value asked, Value told) {
      const Verb verb = verb_of(asked[0]);
      return verb == verb_of(told[0]) && asked[1] == told[1] &&
             (verb == Verb::Read || asked[2] == told[2]);
    };
    const auto asked = operation.input.items();
    const auto told = operation.output.items();
    if (std::equal(asked.begin(), asked.end(), told.begin(), told.end(), matches)) return;
    history_.reject(operation.ret.line,
                    fmt::format("the reply does not match the call on line {}: it must repeat "
                                "each step, with what the reads returned",
                                operation.call.line));
  }

  KeyId number_of(Value key, Value name) {
    const auto [entry, added] = numbers_.try_emplace(key, txns_.keys.size());
    if (!added) return entry->second;
    txns_.keys.push_back({key, initial_for(name, reading_.initial)});
    if (reading_.lists && !is_list(txns_.keys.back().initial))
      throw InputError("for list-append, --initial must be a list, or an object of lists");
    return entry->second;
  }

  Transactions& txns_;
  const History& history_;
  const Reading& reading_;
  absl::flat_hash_map<Value, KeyId> numbers_;
};

void rank_times(Transactions& txns, Clock clock) {
  std::vector<const Operation*> operations;
  operations.reserve(txns.size());
  for (const Transaction& txn : txns.all) operations.push_back(txn.operation);
  for (const Task& task : problem_of(*txns.history, operations, clock, {}).tasks) {
    Transaction& txn = txns.all[task.operation - operations[0]];
    txn.call = task.call;
    txn.ret = task.ret;
  }
}

void rank_stamps(Transactions& txns) {
  struct Use {
    Decimal time;
    Stamp* rank;
  };
  const History& history = *txns.history;
  std::vector<Use> uses;
  uses.reserve(2 * history.timestamps.size());
  for (const auto& [number, given] : history.timestamps) {
    const Operation& operation = history.operations[number];
    if (operation.outcome == Outcome::Fail) continue;
    for (const auto& [value, rank] : {std::pair(given.read, &txns.all[number].read_ts),
                                      std::pair(given.commit, &txns.all[number].commit_ts)}) {
      if (value.is_null()) continue;
      const std::optional<Decimal> time = timestamp_from(value);
      if (!time) {
        history.reject(operation.ret.line,
                       fmt::format("the timestamp {} is not a number, an ISO 8601 time or "
                                   "[physical, logical]; --ignore-timestamps skips them",
                                   value.brief()));
      }
      uses.push_back({*time, rank});
    }
  }
  tbb::parallel_sort(uses, [](const Use& a, const Use& b) { return a.time < b.time; });
  for (std::size_t i = 0; i < uses.size(); ++i) {
    if (i == 0 || uses[i].time != uses[i - 1].time) ++txns.stamps;
    *uses[i].rank = txns.stamps - 1;
  }
}

}  // namespace

void Transactions::count_own_writes() {
  std::vector<std::uint32_t> latest(keys.size(), kNone);
  for (Transaction& txn : all) {
    txn.writes = false;
    for (std::uint32_t at = txn.begin; at < txn.end; ++at) {
      Step& step = steps[at];
      std::uint32_t& last = latest[step.key];
      const bool again = last != kNone && last >= txn.begin;
      step.own = again ? steps[last].own + 1 : 0;
      step.writes_last = step.writes;
      if (!step.writes) continue;
      if (again) steps[last].writes_last = false;
      last = at;
      txn.writes = true;
    }
  }
}

std::string workload_suggested_by(const History& history, bool spelt_out) {
  std::string suggested;
  for (const Operation& operation : history.operations) {
    if (!is_list(operation.input)) return suggested;
    for (const Value step : recorded_steps(operation)) {
      const Verb verb = verb_of(step[0]);
      if (verb == Verb::None || step.items().size() < (verb == Verb::Read ? 2 : 3))
        return suggested;
      if (verb == Verb::Append) return kListAppend;
      if (const Value word = step[0]; !spelt_out && word.text().size() > 2) continue;
      if (verb == Verb::Write) return kRwRegister;
      if (suggested != kListAppend)
        suggested = step[2].is(Value::Kind::List) ? kListAppend : kRwRegister;
    }
  }
  return suggested;
}

std::span<const Value> recorded_steps(const Operation& operation) {
  return (operation.output.is_null() ? operation.input : operation.output).items();
}

Value key_of(const History& history, const Operation& operation, Value step) {
  return operation.key.is_null() ? step[1] : history.values->list({operation.key, step[1]});
}

Transactions transactions_of(const History& history, const Reading& reading) {
  const bool named = any(history.processes, [](Value process) { return !process.is_null(); });
  Transactions txns{.history = &history,
                    .lists = reading.lists,
                    .knows = reading.clock.order != Order::Session ? Precedence::RealTime
                             : named                               ? Precedence::Session
                                                                   : Precedence::None,
                    .has_sessions = named};
  txns.all.resize(history.operations.size());
  // The two fill in different members. Either may throw, and then the first one's error counts.
  std::array<std::exception_ptr, 2> errors;
  in_parallel(2, reading.timestamps ? history.timestamps.size() : 0,
              [&](std::uint32_t job, std::uint32_t end) {
                for (; job < end; ++job) {
                  try {
                    if (job == 0) Flattener(txns, reading).run();
                    if (job == 1 && reading.timestamps) rank_stamps(txns);
                  } catch (const InputError&) {
                    errors[job] = std::current_exception();
                  }
                }
              });
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
  txns.count_own_writes();
  if (reading.clock.order == Order::Time) rank_times(txns, reading.clock);
  return txns;
}

}  // namespace tsafe::txn
