// The formats of other tools: etcd's robustness reports, dbcop, Plume and Chronos.
#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "traces/import/formats.h"
#include "traces/input_error.h"

namespace tsafe {
namespace {

using enum Value::Kind;

Event transaction(Value process, std::span<const Value> steps, bool committed, ValuePool& values) {
  const Value list = values.list(steps);
  return {.type = Event::Type::Whole,
          .outcome = committed ? Outcome::Ok : Outcome::Fail,
          .process = process,
          .function = Value::word("txn"),
          .value = list,
          .output = list};
}

void add_dbcop_session(Value session, Events& events, ValuePool& values) {
  if (!session.is(List)) throw InputError("a session must be a list of transactions");
  events.push_back({.type = Event::Type::NextSession});
  for (const Value txn : session.items()) {
    std::vector<Value> steps;
    for (const Value step : required(txn, "events", List).items()) {
      const bool write = !step.field("Write").absent();
      const Value access = required(step, write ? "Write" : "Read", Map);
      steps.push_back(values.list({Value::word(write ? "w" : "r"), required(access, "variable"),
                                   required(access, "version")}));
    }
    events.push_back(transaction(
        {}, steps, required(txn, "committed", Boolean) == Value::boolean(true), values));
  }
}

// A hybrid logical clock's reading, as [physical, logical].
Value chronos_timestamp(Value reading, ValuePool& values) {
  TimeKind kind = TimeKind::Number;
  return values.list({time_from(required(reading, "p"), values, kind),
                      time_from(required(reading, "l"), values, kind)});
}

Value chronos_step(Value step, ValuePool& values) {
  const Value type = required(step, "t", String);
  const std::string name = absl::AsciiStrToLower(std::string(type.text()));
  require_known("operation", name, {"r", "read", "w", "write", "a", "append"});
  return values.list({Value::word(name[0] == 'a' ? "append" : name.substr(0, 1)),
                      required(step, "k"), step.field("v").or_else(Value::null())});
}

}  // namespace

Value required(Value object, std::string_view name, std::optional<Value::Kind> kind) {
  const Value value = object.field(name);
  if (value.absent()) throw InputError(fmt::format("the field '{}' is missing", name));
  if (kind && !value.is(*kind))
    throw InputError(fmt::format("the field '{}' cannot be {}", name, value.brief()));
  return value;
}

// A request that ended in an error may still take effect, although it has a return time.
Format etcd_format(ValuePool& values) {
  return {"etcd",
          Order::Time,
          {"ClientId", "Input", "Call", "Output", "Return"},
          [&values](const Record& record, Events& events) {
            TimeKind kind = TimeKind::Number;
            const Value error = required(record[3], "Error", String);
            events.push_back({.type = Event::Type::Whole,
                              .outcome = error.text().empty() ? Outcome::Ok : Outcome::Info,
                              .process = record[0],
                              .function = required(record[1], "Type", String),
                              .value = record[1],
                              .time = time_from(record[2], values, kind),
                              .output = record[3],
                              .return_time = time_from(record[4], values, kind)});
          }};
}

Format dbcop_format(ValuePool& values) {
  return {"dbcop", Order::Session, {}, [&values](const Record& record, Events& events) {
            if (record[0].is(List)) return add_dbcop_session(record[0], events, values);
            for (const Value session : required(record[0], "data", List).items())
              add_dbcop_session(session, events, values);
          }};
}

// "r(key,value,session,txn)". Transaction -1 stands for any that aborted.
Format plume_format(ValuePool& values) {
  return {.name = "plume",
          .order = Order::Session,
          .from_line = [&values](std::string_view line, Events& events) {
            const std::vector<Value> parts = parse_edn(line, values);
            if (parts.size() != 2 ||
                (parts[0] != Value::word("r") && parts[0] != Value::word("w")) ||
                !parts[1].is(List) || parts[1].items().size() != 4) {
              throw InputError("expected a line like 'r(key,value,session,txn)'");
            }
            const Value step = values.list({parts[0], parts[1][0], parts[1][1]});
            if (parts[1][3] == Value::integer(-1))
              return events.push_back(transaction(parts[1][2], {&step, 1}, false, values));
            events.push_back({.type = Event::Type::Fragment,
                              .process = parts[1][2],
                              .function = Value::word("txn"),
                              .value = step,
                              .key = parts[1][3]});
          }};
}

Format chronos_format(ValuePool& values) {
  return {"chronos",
          Order::Session,
          {"sid", "sts", "cts", "ops", "tid"},
          [&values](const Record& record, Events& events) {
            if (record[0].absent() || !record[3].is(List))
              throw InputError("a transaction needs 'sid' and a list 'ops'");
            std::vector<Value> steps;
            for (const Value step : record[3].items()) steps.push_back(chronos_step(step, values));
            events.push_back(transaction(record[0], steps, true, values));
            events.back().timestamps = {chronos_timestamp(record[1], values),
                                        chronos_timestamp(record[2], values)};
          }};
}

}  // namespace tsafe
