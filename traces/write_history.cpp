#include "traces/write_history.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

namespace tsafe {
namespace {

enum class Part : std::uint8_t { Call, Return, Fault };

struct Line {
  std::uint32_t event;
  Part part;
  std::uint32_t number;
};

void add_field(std::string& text, const char* name, Value value) {
  if (!value.is_null()) text.append(",\"").append(name).append("\":").append(value.json());
}

void add_operation(std::string& text, const History& history, std::uint32_t number, bool call) {
  const Operation& operation = history.operations[number];
  fmt::format_to(std::back_inserter(text), R"({{"type":"{}","process":{},"f":{})",
                 call ? "invoke" : name_of(operation.outcome),
                 history.processes[operation.process].json(),
                 json_quoted(history.function_of(operation)));
  const Value value = call || !operation.known() ? operation.input : operation.output;
  if (!value.absent()) text.append(",\"value\":").append(value.json());
  add_field(text, "key", operation.key);
  add_field(text, "time", (call ? operation.call : operation.ret).time);
  if (call && operation.ret.event != 0) return;
  const Timestamps stamps = history.timestamps_of(operation);
  add_field(text, "read_ts", stamps.read);
  add_field(text, "commit_ts", stamps.commit);
}

}  // namespace

void write_history(const History& history, Order order, std::ostream& out) {
  std::vector<Line> lines;
  for (std::uint32_t number = 0; number < history.operations.size(); ++number) {
    const Operation& operation = history.operations[number];
    lines.push_back({operation.call.event, Part::Call, number});
    if (operation.ret.event != 0) lines.push_back({operation.ret.event, Part::Return, number});
  }
  for (std::uint32_t i = 0; i < history.faults.size(); ++i) {
    lines.push_back({history.faults[i].at.event, Part::Fault, i});
  }
  std::sort(lines.begin(), lines.end(), [](Line a, Line b) {
    return std::tie(a.event, a.part, a.number) < std::tie(b.event, b.part, b.number);
  });

  if (order == Order::Session) out << "{\"order\":\"session\"}\n";
  std::string text;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const auto [event, part, number] = lines[index];
    text.clear();
    if (part == Part::Fault) {
      text = R"({"type":"info","process":"nemesis")";
      add_field(text, "f", history.faults[number].name);
      add_field(text, "value", history.faults[number].value);
      add_field(text, "time", history.faults[number].at.time);
    } else {
      add_operation(text, history, number, part == Part::Call);
    }
    // A rising index says that the file's order counts, whatever the times say.
    if (order == Order::File)
      add_field(text, "index", Value::integer(static_cast<std::int64_t>(index)));
    out << text << "}\n";
  }
}

}  // namespace tsafe
