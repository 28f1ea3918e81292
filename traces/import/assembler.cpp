#include "traces/import/assembler.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace tsafe {
namespace {

constexpr std::uint32_t kMostEvents = 2'000'000'000;
constexpr std::size_t kMostFunctions = 1000;

}  // namespace

void Assembler::add(const Event& event) {
  using enum Event::Type;
  history_.shares_lines |= std::exchange(last_line_, event.line) == event.line;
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
  if (functions_.size() > kMostFunctions)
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

Operation& Assembler::begin(const Event& event) {
  timed_ &= !event.time.absent();
  return history_.operations.emplace_back(Operation{.input = event.value.or_else(Value::null()),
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
    timed_ &= !time.absent();
  }
  if (!event.timestamps.read.is_null() || !event.timestamps.commit.is_null()) {
    history_.timestamps.emplace_back(number, event.timestamps);
  }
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

void Assembler::finish(std::optional<Order> order) {
  for (const auto& [number, steps] : fragments_) {
    history_.operations[number].input = history_.operations[number].output =
        history_.values->list(steps);
  }
  std::sort(history_.timestamps.begin(), history_.timestamps.end(),
            [](const auto& a, const auto& b) { return a.first < b.first; });
  history_.timed = timed_;
  // Real Jepsen files have `time` running slightly backwards, so a rising index comes first.
  history_.order = order.value_or(indexed_ || !timed_ ? Order::File : Order::Time);
  if (declares_sessions_ || uncalled_line_ != 0) history_.order = Order::Session;
}

}  // namespace tsafe
