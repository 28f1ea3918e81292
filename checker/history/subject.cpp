#include "checker/history/subject.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "checker/history/judgement.h"
#include "checker/history/transactions/bank.h"
#include "traces/import/record.h"
#include "traces/input_error.h"

namespace tsafe {
namespace {

// A read has no argument, so a call of [key null] gives the wrapping away.
bool looks_independent(const History& history) {
  bool seen = false;
  for (const Operation& operation : history.operations) {
    if (!operation.input.is_pair() || !operation.key.is_null()) return false;
    seen |= asks(history.function_of(operation)) && operation.input[1].is_null();
  }
  return seen;
}

void unwrap_keys(History& history) {
  for (Operation& operation : history.operations) {
    if (!operation.input.is_pair())
      history.reject(operation.call.line, "with independent keys, a value must be [key value]");
    if (!operation.key.is_null())
      history.reject(operation.call.line, "this has a 'key' already; leave out --independent");
    operation.key = history.values->interned(operation.input[0]);
    operation.input = operation.input[1];
    if (operation.output.is_pair() &&
        history.values->interned(operation.output[0]) == operation.key) {
      operation.output = operation.output[1];
    } else if (operation.output.is(Value::Kind::List)) {
      history.reject(operation.ret.line,
                     fmt::format("with independent keys, this value must be [{} value]",
                                 operation.key.brief()));
    }
  }
}

struct Misfit {
  std::size_t operation;
  std::string reason;
  bool named = false;  // The workload has such an operation.
};

// The workload's number for each of the history's functions.
std::vector<std::size_t> numbers_in(const Workload& workload, const History& history) {
  std::vector<std::size_t> numbers;
  numbers.reserve(history.functions.size());
  for (const std::string& name : history.functions) {
    numbers.push_back(std::find(workload.functions.begin(), workload.functions.end(), name) -
                      workload.functions.begin());
  }
  return numbers;
}

std::optional<Misfit> first_misfit(const Workload& workload, const History& history) {
  const std::vector<std::size_t> numbers = numbers_in(workload, history);
  for (std::size_t i = 0; i < history.operations.size(); ++i) {
    Operation operation = history.operations[i];
    if (numbers[operation.function] == workload.functions.size()) {
      return Misfit{i, fmt::format("unknown operation {}; {} has {}",
                                   history.values->string(history.function_of(operation)).brief(),
                                   workload.name, fmt::join(workload.functions, ", "))};
    }
    operation.function = numbers[operation.function];
    if (std::string fault = workload.fault_in(operation); !fault.empty())
      return Misfit{i, fault, true};
  }
  return std::nullopt;
}

std::shared_ptr<const Workload> choose_workload(const History& history, const std::string& given,
                                                const Workloads& workloads) {
  Workloads fitting;
  std::optional<Misfit> closest;
  std::map<std::string, std::string> complaints;  // Of those that know all the operations' names.
  for (const auto& workload : workloads) {
    if (!given.empty() && workload->name != given) continue;
    const std::optional<Misfit> misfit = first_misfit(*workload, history);
    if (!misfit && workload->is_plainest()) return workload;
    if (!misfit) {
      fitting.push_back(workload);
      continue;
    }
    if (!closest ||
        std::tie(misfit->operation, misfit->named) > std::tie(closest->operation, closest->named))
      closest = misfit;
    if (all(numbers_in(*workload, history),
            [&](std::size_t n) { return n < workload->functions.size(); }))
      complaints.try_emplace(
          misfit->reason,
          fmt::format("; or, as {} at {}: {}", workload->name,
                      history.place(history.operations[misfit->operation].call.line),
                      misfit->reason));
  }
  if (fitting.empty()) {
    complaints.erase(closest->reason);
    for (const auto& [reason, words] : complaints) closest->reason += words;
    history.reject(history.operations[closest->operation].call.line, closest->reason);
  }
  if (fitting.size() == 1) return fitting[0];

  throw InputError(fmt::format("{}: this could be {}; choose one with --workload", history.name,
                               fmt::join(names_of(fitting), " or ")));
}

Clock choose_clock(const History& history, const Interpretation& given) {
  const Order order = given.order.value_or(given.clock_slack ? Order::Time : history.order);
  const auto refuse = [&](const char* why) {
    throw InputError(fmt::format("{}: {}", history.name, why));
  };
  if (history.order == Order::Session && order != Order::Session)
    refuse("it has no real-time order: only each process's own order is known");
  if (given.clock_slack > 0 && order != Order::Time) refuse("--clock-slack needs --order time");
  if (order == Order::File && history.whole_records)
    refuse("this format has one record for each operation, so only its times can order them");
  for (const Operation& operation : history.operations) {
    if (order != Order::Time || history.timed) break;
    for (const Moment& moment :
         {operation.call, operation.known() ? operation.ret : operation.call}) {
      if (moment.time.absent())
        history.reject(moment.line, "ordering by time needs a time on every event");
    }
  }
  return {order, given.clock_slack.value_or(0)};
}

std::vector<Part> split_by_key(const History& history, Value initial) {
  std::vector<Part> parts;
  absl::flat_hash_map<Value, std::size_t> places;
  std::size_t place = 0;
  for (const Operation& operation : history.operations) {
    if (parts.empty() || parts[place].key != operation.key) {
      place = places.try_emplace(operation.key, parts.size()).first->second;
    }
    if (place == parts.size()) {
      // An operation without a key among others with one would go unchecked against them.
      if (place > 0 && (operation.key.is_null() || parts[0].key.is_null())) {
        history.reject(operation.call.line, "some operations have a key and some have none");
      }
      parts.push_back(
          {operation.key, operation.key.is_null() ? initial : initial_for(operation.key, initial)});
    }
    parts[place].operations.push_back(&operation);
  }
  return parts;
}

void require_timestamps(const txn::Transactions& txns) {
  for (const txn::Transaction& txn : txns.all) {
    if (!txn.known() || txn.commit_ts != txn::kNone || (!txn.writes && txn.read_ts != txn::kNone))
      continue;
    txns.history->reject(txn.operation->ret.line,
                         fmt::format("--require-timestamps is given, but this has no {}; if that "
                                     "has another name, use --map",
                                     txn.writes ? "commit_ts" : "read_ts"));
  }
}

}  // namespace

std::vector<std::string> workload_names(const Workloads& workloads) {
  std::vector<std::string> names = names_of(workloads);
  names.insert(names.end(), {txn::kListAppend, txn::kRwRegister, kBank});
  return names;
}

void require_results(const History& history) {
  if (history.ignored_fields.empty()) return;
  for (const Operation& operation : history.operations) {
    if (operation.known() && !history.has_results[operation.function] &&
        asks(history.function_of(operation))) {
      history.reject(
          operation.ret.line,
          fmt::format(
              "no {} returns a value; if that has another name, use --map; if it is null, write it",
              history.function_of(operation)));
    }
  }
}

Subject::Subject(History& history, const Interpretation& given, const Workloads& workloads)
    : history(history), chosen(given) {
  Value initial = Value::null();
  try {
    if (!given.initial.empty()) initial = parse_json(given.initial, *history.values);
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("--initial must be JSON, such as 0 or '\"text\"': {}", error.what()));
  }
  chosen.independent = given.independent || looks_independent(history);
  if (chosen.independent) unwrap_keys(history);
  std::string& name = chosen.workload;
  if (!name.empty()) require_known("workload", name, workload_names(workloads));
  if (name.empty() && history.operations.empty()) return;
  if (name.empty() && (txn::looks_like_bank(history) || !given.total.empty())) name = kBank;
  const bool wants_level = !given.consistency.empty() || given.timestamps == StampUse::Require;
  if (name.empty()) name = txn::workload_suggested_by(history, wants_level);

  clock = choose_clock(history, given);
  chosen.order = clock.order;
  const auto refuse = [&](const char* options, const char* takers) {
    throw InputError(fmt::format("{}: {} only to {}{}", history.name, options, takers,
                                 name.empty() ? "" : ", not to " + name));
  };
  if (!given.total.empty() && name != kBank) refuse("--total applies", kBank);
  if (name == txn::kListAppend || name == txn::kRwRegister) {
    prepare_transactions(initial);
  } else if (wants_level) {
    refuse("--consistency and --require-timestamps apply", "list-append and rw-register");
  } else if (name != kBank) {
    prepare_objects(history, initial, workloads);
  } else if (!given.initial.empty()) {
    throw InputError("--initial does not apply to bank; give --total");
  } else if (!given.total.empty()) {
    total = decimal_from(history.values->string(given.total));
    if (!total) throw InputError("--total must be a number");
  }
}

void Subject::prepare_objects(History& history, Value initial, const Workloads& workloads) {
  for (Operation& operation : history.operations) {
    operation.input = history.values->interned(operation.input);
    operation.output = history.values->interned(operation.output);
  }
  workload = choose_workload(history, chosen.workload, workloads);
  chosen.workload = workload->name;
  require_results(history);
  if (clock.order == Order::Session) {
    throw InputError(history.name +
                     ": linearizability needs real-time order, and here only each "
                     "process's own order is known");
  }
  const std::vector<std::size_t> numbers = numbers_in(*workload, history);
  for (Operation& operation : history.operations) operation.function = numbers[operation.function];
  history.functions = workload->functions;
  parts = split_by_key(history, initial);
  for (const Part& part : parts) {
    const std::string needed = workload->fault_in_initial(part.initial);
    if (!needed.empty())
      throw InputError(fmt::format("for {}, --initial must be {}", workload->name, needed));
  }
}

void Subject::prepare_transactions(Value initial) {
  using namespace txn;
  reading = {chosen.workload == kListAppend, clock, initial, chosen.timestamps != StampUse::Ignore};
  const Transactions& txns = transactions.emplace(transactions_of(history, reading));
  if (chosen.timestamps == StampUse::Require) require_timestamps(txns);
  every_level = chosen.consistency == kAllLevels;
  if (every_level || chosen.consistency.empty())
    chosen.consistency = level_with(Isolation::Serial, txns.knows).name;
  const Level level = level_named(chosen.consistency);
  if (txns.supports(level) || history.operations.empty()) return;
  throw InputError(fmt::format(
      "{}: {} needs {}; choose another level with --consistency", history.name, level.name,
      level.precedence == Precedence::RealTime
          ? "real-time order, and here at most each process's own order is known"
          : "each process's own order, and here no operation has a 'process'"));
}

}  // namespace tsafe
