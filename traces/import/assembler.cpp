#include "traces/import/assembler.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tsafe {
namespace {

constexpr std::uint32_t kMostEvents = 2'000'000'000;

}  // namespace

void Assembler::add(const Event& event) {
  using enum Event::Type;
  history_.shares_lines |= std::exchange(last_line_, event.line) == event.line;
  if (event.type != Fault && event.time_kind != time_kind_) note_time_kind(event);
  switch (event.type) {
    case Invoke:
      return add_call(event);
    case Return:
      return add_return(event);
    case Whole:
      begin(event);
      return complete(history_.operations.size() - 1, event, event.output, event.return_time);
    case Fragment:
      return add_fragment(event);
    case Fault:
      return history_.faults.push_back(
          {event.function, event.value, {event.time, event.line, events_}});
    case SessionOrder:
      if (events_ > 0)
        history_.reject(event.line, "the order must be declared in the first record");
      declares_sessions_ = true;
      return;
    case NextSession:
      session_ = session_.value_or(-1) + 1;
  }
}

std::uint32_t Assembler::process_of(const Event& event) {
  const Value name = event.process.or_else(session_ ? Value::integer(*session_) : Value::null());
  const auto [entry, added] = processes_.try_emplace(name, history_.processes.size());
  if (added) {
    history_.processes.push_back(name);
    open_.push_back(kIdle);
    called_with_.emplace_back();
  }
  return entry->second;
}

// Names are matched without regard to case, or to a keyword's colon.
std::uint16_t Assembler::function_of(const Event& event) {
  const auto [entry, added] = functions_.try_emplace(event.function);
  if (!added) return entry->second;
  if (!event.function.is_null() && !event.function.is(Value::Kind::String)) {
    history_.reject(event.line,
                    fmt::format("'f' must be a name, not {}; --map f:OURS=THEIRS can give it one",
                                event.function.brief()));
  }
  std::string name = absl::AsciiStrToLower(std::string(event.function.text()));
  if (name.starts_with(':')) name.erase(0, 1);
  if (event.function.is_null() && event.value[0].is(Value::Kind::List)) name = "txn";
  auto& names = history_.functions;
  if (functions_.size() > History::kMostFunctions)
    history_.reject(event.line, "a history may have at most 1,000 operation names");
  entry->second = std::find(names.begin(), names.end(), name) - names.begin();
  if (entry->second == names.size()) names.push_back(name);
  return entry->second;
}

Moment Assembler::moment(std::uint32_t line, Value time) {
  if (events_ == kMostEvents)
    history_.reject(line, "a history may have at most two billion events");
  return {time, line, ++events_};
}

void Assembler::note_index(const Event& event) {
  indexed_ =
      indexed_ && event.index.is(Value::Kind::Integer) && last_index_ < event.index.as_integer();
  last_index_ = event.index.as_integer();
}

void Assembler::note_time(std::uint32_t line, Value time) {
  has_times_ |= !time.absent();
  if (time.absent() && untimed_line_ == 0) untimed_line_ = line;
}

void Assembler::note_time_kind(const Event& event) {
  if (event.time_kind == TimeKind::None) return;
  if (time_kind_ != TimeKind::None) {
    history_.reject(event.line,
                    fmt::format("this time is {}, but that at {} is {}; write all alike",
                                name_of(event.time_kind), history_.place(first_timed_line_),
                                name_of(time_kind_)));
  }
  time_kind_ = event.time_kind;
  first_timed_line_ = event.line;
}

Operation& Assembler::begin(const Event& event) {
  note_time(event.line, event.time);
  return history_.operations.emplace_back(Operation{.input = event.value,
                                                    .output = Value::null(),
                                                    .key = event.key.or_else(Value::null()),
                                                    .call = moment(event.line, event.time),
                                                    .process = process_of(event),
                                                    .function = function_of(event)});
}

void Assembler::complete(std::uint32_t number, const Event& event, Value output, Value time) {
  Operation& operation = history_.operations[number];
  operation.outcome = event.outcome;
  operation.ret = moment(event.line, time);
  if (operation.known()) {
    operation.output = output.or_else(Value::null());
    note_time(event.line, time);
    if (!output.absent()) history_.has_results[operation.function] = true;
  }
  note_timestamps(number, event.timestamps);
}

// A snapshot's timestamp may be an argument, so the call's count where the return has none.
void Assembler::note_timestamps(std::uint32_t number, Timestamps returned) {
  const Timestamps called = std::exchange(called_with_[history_.operations[number].process], {});
  if (returned.read.is_null()) returned.read = called.read;
  if (returned.commit.is_null()) returned.commit = called.commit;
  if (!returned.read.is_null() || !returned.commit.is_null())
    history_.timestamps.emplace_back(number, returned);
}

void Assembler::add_call(const Event& event) {
  has_calls_ = true;
  if (uncalled_line_ != 0) history_.reject(uncalled_line_, "this return has no call");
  note_index(event);
  std::uint32_t& open = open_[begin(event).process];
  if (open != kIdle) {
    history_.reject(event.line,
                    fmt::format("process {} calls again while its call on line {} is open; end "
                                "that with ok, fail or info",
                                event.process.brief(), history_.operations[open].call.line));
  }
  open = history_.operations.size() - 1;
  called_with_[history_.operations.back().process] = event.timestamps;
}

void Assembler::add_return(const Event& event) {
  note_index(event);
  std::uint32_t number = std::exchange(open_[process_of(event)], kIdle);
  if (number == kIdle) {
    if (has_calls_)
      history_.reject(event.line,
                      fmt::format("process {} returns without a call", event.process.brief()));
    if (uncalled_line_ == 0) uncalled_line_ = event.line;
    begin(event);
    number = history_.operations.size() - 1;
  }
  Operation& operation = history_.operations[number];
  if (operation.key.is_null()) operation.key = event.key.or_else(Value::null());
  const bool same_function = event.function.is_null() || function_of(event) == operation.function;
  if (!same_function || (!event.key.is_null() && event.key != operation.key)) {
    history_.reject(event.line,
                    fmt::format("this return does not match its call on line {}: the {} differs",
                                operation.call.line, same_function ? "key" : "operation"));
  }
  complete(number, event, event.value, event.time);
}

void Assembler::add_fragment(const Event& event) {
  const auto [entry, added] =
      transactions_.try_emplace({event.process, event.key}, history_.operations.size());
  if (added) {
    begin(event).key = Value::null();
    complete(entry->second, event, {}, {});
  }
  fragments_[entry->second].push_back(event.value);
}

// Their records may come in any order, but the checker takes a process's order from the events'.
void Assembler::order_whole_operations() {
  std::vector<Operation>& operations = history_.operations;
  const auto overlapping = [&]() -> std::pair<const Operation*, const Operation*> {
    std::vector<const Operation*> latest(history_.processes.size());
    for (const Operation& operation : operations) {
      if (history_.processes[operation.process].is_null() || operation.outcome == Outcome::Fail)
        continue;
      const Operation*& previous = latest[operation.process];
      if (previous != nullptr && time_of(operation.call) < time_of(previous->ret))
        return {previous, &operation};
      if (operation.known()) previous = &operation;
    }
    return {};
  };
  if (overlapping().first == nullptr) return;

  const auto interval = [](const Operation& o) {
    return std::pair(time_of(o.call), o.known() ? time_of(o.ret) : HUGE_VALL);
  };
  std::stable_sort(
      operations.begin(), operations.end(),
      [&](const Operation& a, const Operation& b) { return interval(a) < interval(b); });
  std::vector<std::uint32_t> places(operations.size());
  for (std::uint32_t i = 0; i < operations.size(); ++i) {
    places[operations[i].call.event / 2] = i;
    operations[i].call.event = 2 * i + 1;
    operations[i].ret.event = 2 * i + 2;
  }
  for (auto& [number, timestamps] : history_.timestamps) number = places[number];
  if (const auto [busy, next] = overlapping(); busy != nullptr) {
    history_.reject(
        next->call.line,
        fmt::format("process {} calls again before its operation at {} has returned; give each "
                    "client its own process, or none",
                    history_.processes[busy->process].brief(), history_.place(busy->call.line)));
  }
}

void Assembler::finish(std::optional<Order> order) {
  for (const auto& [number, steps] : fragments_) {
    history_.operations[number].input = history_.operations[number].output =
        history_.values->list(steps);
  }
  for (const std::uint32_t number : open_) {
    if (number != kIdle) note_timestamps(number, {});
  }
  history_.timed = untimed_line_ == 0;
  history_.whole_records = order == Order::Time;
  if (history_.whole_records) order_whole_operations();
  std::sort(history_.timestamps.begin(), history_.timestamps.end(),
            [](const auto& a, const auto& b) { return a.first < b.first; });

  // Real Jepsen files have `time` running slightly backwards, so a rising index comes first.
  history_.order = order.value_or(indexed_ || !history_.timed ? Order::File : Order::Time);
  if (!order && !indexed_ && has_times_ && !history_.timed) {
    history_.notes.push_back(
        fmt::format("Line {} has no time, so times do not order this history.", untimed_line_));
  }
  if (declares_sessions_ || uncalled_line_ != 0) history_.order = Order::Session;
}

}  // namespace tsafe
