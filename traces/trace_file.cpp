#include "traces/trace_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "traces/import/formats.h"
#include "traces/input_error.h"

namespace tsafe {
namespace {

using enum Value::Kind;

constexpr int kVersion = 1;

// A number or a truth value may be written bare.
std::string text_of(Value value) {
  return value.is(String) ? std::string(value.text()) : value.absent() ? "" : value.json();
}

Value optional_field(Value object, std::string_view name, Value::Kind kind) {
  return object.field(name).is_null() ? Value() : required(object, name, kind);
}

class TraceReader {
 public:
  void add(Value record, std::uint32_t line) {
    if (file.model.empty()) return add_header(record);
    if (!record.field("tsafe_trace").absent())
      throw InputError("this is a second header; a file holds one trace or log");
    const std::string name = record.field("run").is_null() ? "" : record.field("run").json();
    const auto [entry, added] = numbers_.try_emplace(name, file.runs.size());
    if (added) file.runs.push_back({name, options_});
    LoggedRun& run = file.runs[entry->second];
    const std::map<std::string, std::string> before = run.options;
    add_options(record, run.options);
    if (!run.lines.empty() && run.options != before)
      throw InputError("only the first event of a run can set its options");
    add_event(record, line, run);
  }

  void finish() {
    if (file.model.empty()) throw InputError("it is empty");
    if (numbers_.size() > 1 && numbers_.contains(""))
      throw InputError("some events name a run and some do not");
    for (LoggedRun& run : file.runs) {
      run.trace.loop_start = loop_start_;
      if (loop_start_ > run.lines.size() || (loop_start_ && !file.complete))
        throw InputError("loop_start must be the index of a step in a complete trace");
      for (const TraceStep& event : run.trace.steps) {
        if (!lists_logged_) file.logged.insert(event.action);
      }
    }
  }

  TraceFile file;

 private:
  void add_header(Value header) {
    if (header.field("tsafe_trace").absent())
      throw InputError(R"(a trace or log must start like {"tsafe_trace":1,"model":"2pc"})");
    if (header.field("tsafe_trace") != Value::integer(kVersion))
      throw InputError("this version of tsafe cannot read its version");
    note_ignored(header, {"tsafe_trace", "model", "options", "bugs", "property", "explanation",
                          "complete", "logged", "loop_start", "steps"});
    file.model = text_of(required(header, "model", String));
    file.property = text_of(optional_field(header, "property", String));
    file.complete = optional_field(header, "complete", Boolean) == Value::boolean(true);
    for (const Value bug : optional_field(header, "bugs", List).items())
      file.bugs.insert(text_of(bug));
    const Value logged = optional_field(header, "logged", List);
    lists_logged_ = !logged.absent();
    for (const Value action : logged.items()) file.logged.insert(text_of(action));
    add_options(header, options_);
    if (const Value start = optional_field(header, "loop_start", Integer); !start.absent())
      loop_start_ = start.as_integer();
    const Value steps = optional_field(header, "steps", List);
    if (steps.absent()) return;
    numbers_[""] = 0;
    LoggedRun& run = file.runs.emplace_back(LoggedRun{"", options_});
    for (const Value step : steps.items()) add_event(step, 0, run);
  }

  static void add_options(Value record, std::map<std::string, std::string>& options) {
    const std::span<const Value> entries = optional_field(record, "options", Map).items();
    for (std::size_t i = 0; i < entries.size(); i += 2)
      options[text_of(entries[i])] = text_of(entries[i + 1]);
  }

  void add_event(Value event, std::uint32_t line, LoggedRun& run) {
    note_ignored(event, {"run", "options", "actor", "action", "text", "time", "changes"});
    TraceStep step{text_of(required(event, "actor", String)),
                   text_of(required(event, "action", String))};
    for (const Value change : optional_field(event, "changes", List).items())
      step.changes.push_back(
          {text_of(required(change, "variable", String)), "", text_of(required(change, "after"))});
    run.trace.steps.push_back(std::move(step));
    run.lines.push_back(line);
  }

  void note_ignored(Value record, std::initializer_list<std::string_view> known) {
    const std::span<const Value> entries = record.items();
    for (std::size_t i = 0; record.is(Map) && i < entries.size(); i += 2) {
      if (std::count(known.begin(), known.end(), entries[i].text()) == 0 &&
          file.ignored_fields.size() < 32)
        file.ignored_fields.insert(text_of(entries[i]));
    }
  }

  std::map<std::string, std::string> options_;
  std::map<std::string, std::size_t> numbers_;
  bool lists_logged_ = false;
  std::optional<std::size_t> loop_start_;
};

}  // namespace

// One step a line.
void write_trace(const TraceFile& file, std::ostream& out) {
  const LoggedRun& run = file.runs.at(0);
  std::vector<std::string> options;
  for (const auto& [name, value] : run.options)
    options.push_back(fmt::format("{}:{}", json_quoted(name), json_quoted(value)));
  std::vector<std::string> bugs;
  for (const std::string& bug : file.bugs) bugs.push_back(json_quoted(bug));
  out << fmt::format(
      R"({{"tsafe_trace":{},"model":{},"options":{{{}}},"bugs":[{}],"complete":true,)", kVersion,
      json_quoted(file.model), fmt::join(options, ","), fmt::join(bugs, ","));
  if (!file.property.empty())
    out << fmt::format(R"("property":{},"explanation":{},)", json_quoted(file.property),
                       json_quoted(run.trace.explanation));
  if (run.trace.loop_start) out << fmt::format(R"("loop_start":{},)", *run.trace.loop_start);
  out << R"("steps":[)";
  const char* separator = "\n";
  for (const TraceStep& step : run.trace.steps) {
    std::vector<std::string> changes;
    for (const auto& [variable, before, after] : step.changes) {
      changes.push_back(fmt::format(R"({{"variable":{},"before":{},"after":{}}})",
                                    json_quoted(variable), json_quoted(before),
                                    json_quoted(after)));
    }
    out << fmt::format(R"({}{{"actor":{},"action":{},"text":{},{}"changes":[{}]}})",
                       std::exchange(separator, ",\n"), json_quoted(step.actor),
                       json_quoted(step.action), json_quoted(step.text),
                       step.time ? fmt::format(R"("time":{},)", *step.time) : "",
                       fmt::join(changes, ","));
  }
  out << "\n]}\n";
}

TraceFile read_trace(const std::string& path, const ReadWatcher& watch) {
  ValuePool values;
  TraceReader reader;
  for_each_object(path, watch, values,
                  [&](Value record, std::uint32_t line) { reader.add(record, line); });
  try {
    reader.finish();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
  return std::move(reader.file);
}

}  // namespace tsafe
