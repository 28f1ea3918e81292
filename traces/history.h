// What clients asked of a system and what it answered, whatever file it came from.
#pragma once

#include <bitset>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "traces/value.h"

namespace tsafe {

// `Info` may have happened at any time after the call, or never.
enum class Outcome : std::uint8_t { Ok, Fail, Info };

// A call or a return.
struct Moment {
  Value time;               // A number, or absent.
  std::uint32_t line = 0;   // Zero if there is no such event.
  std::uint32_t event = 0;  // Its place among the file's calls and returns, from 1.
};

inline long double time_of(const Moment& moment) { return moment.time.as_number().value_or(0); }

struct Operation {
  Value input;   // The call's value. Absent if it has none. This and the output may be loose.
  Value output;  // The return's. Null unless the outcome is Ok.
  Value key;     // Null where there are no keys.
  Moment call;
  Moment ret;
  std::uint32_t process = 0;  // These two index the history's tables.
  std::uint16_t function = 0;
  Outcome outcome = Outcome::Info;

  [[nodiscard]] bool known() const { return outcome == Outcome::Ok; }
};

// Where real-time order comes from. With `Session`, only each process's own order is known.
enum class Order { File, Time, Session };

// Something that the harness did to the system.
struct Fault {
  Value name;
  Value value;
  Moment at;
};

struct Timestamps {
  Value read;
  Value commit;
};

struct History {
  static constexpr std::size_t kMostFunctions = 1000;

  std::string name;
  std::string format;
  // The files of a folder, by the line that precedes each: lines count on from one to the next.
  std::map<std::uint32_t, std::string> parts;

  std::shared_ptr<ValuePool> values = std::make_shared<ValuePool>();
  std::vector<Operation> operations;  // In the order of their calls in the file.
  std::vector<Value> processes;
  std::vector<std::string> functions;
  std::vector<std::pair<std::uint32_t, Timestamps>>
      timestamps;  // By operation, for those with any.
  std::vector<Fault> faults;

  Order order = Order::File;   // What the file implies.
  bool whole_records = false;  // A record holds a call and its return, so their order says nothing.
  bool timed = false;          // Every call and return has a time.
  bool shares_lines = false;   // So a line alone does not identify an event.
  std::bitset<kMostFunctions> has_results;  // By function: some return has a value.
  std::set<std::string> ignored_fields;
  std::vector<std::string> notes;  // On how it was read, for reports.

  // "history.edn:12"
  [[nodiscard]] std::string place(std::uint32_t line) const;
  [[noreturn]] void reject(std::uint32_t line, const std::string& message) const;
  // A history of some of its operations, which are in order.
  [[nodiscard]] History excerpt(std::span<const Operation* const> some) const;
  // Null if that event is not a call.
  [[nodiscard]] const Operation* called_at(std::uint32_t event) const;
  [[nodiscard]] Timestamps timestamps_of(const Operation& operation) const;
  [[nodiscard]] const std::string& function_of(const Operation& operation) const {
    return functions[operation.function];
  }
};

constexpr std::string_view name_of(Outcome outcome) {
  return outcome == Outcome::Ok ? "ok" : outcome == Outcome::Fail ? "fail" : "info";
}

constexpr std::string_view name_of(Order order) {
  return order == Order::File ? "file" : order == Order::Time ? "time" : "session";
}

}  // namespace tsafe
