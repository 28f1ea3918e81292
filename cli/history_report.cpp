#include "cli/history_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "checker/history/explain.h"
#include "traces/import/record.h"

namespace tsafe::cli {
namespace {

constexpr std::size_t kMostRows = 20;
constexpr std::size_t kMostFaults = 3;

std::string ignored_note(const History& history, const std::set<std::string>& fields) {
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const std::string& field : fields) names.push_back(history.values->string(field).brief());
  return names.empty() ? "" : fmt::format("Ignored fields: {}\n", fmt::join(names, ", "));
}

std::string heading(const Subject& subject) {
  const History& history = subject.history;
  const auto with = [&](Outcome outcome) {
    return count(history.operations, [&](const Operation& o) { return o.outcome == outcome; });
  };
  std::string text = fmt::format("{}: {}, {} ({} failed, {} of unknown outcome)", history.name,
                                 history.format, counted(history.operations.size(), "operation"),
                                 grouped(with(Outcome::Fail)), grouped(with(Outcome::Info)));
  if (!history.faults.empty()) text += ", " + counted(history.faults.size(), "nemesis event");
  if (subject.workload) {
    text += fmt::format("\nLinearizability, as {}", subject.workload->name);
    if (!subject.parts.empty() && !subject.parts[0].key.is_null())
      text += fmt::format(", on {}", counted(subject.parts.size(), "key"));
    if (!subject.chosen.initial.empty())
      text += ", starting from " + parse_json(subject.chosen.initial, *history.values).brief();
    text += subject.clock.order == Order::File ? ", in the file's order" : ", in order of time";
    if (subject.clock.slack > 0) text += fmt::format(" with a slack of {}", subject.clock.slack);
  }
  for (const std::string& note : history.notes) text.append("\n").append(note);
  return text + "\n" + ignored_note(history, ignored_fields(history)) + "\n";
}

std::string where(const History& history, const Operation& operation) {
  if (!history.parts.empty())
    return history.place(operation.call.line)
        .substr(history.name.size() + (history.name.ends_with('/') ? 0 : 1));
  const bool two = operation.ret.line != 0 && operation.ret.line != operation.call.line;
  std::string lines = two ? fmt::format("{}-{}", operation.call.line, operation.ret.line)
                          : std::to_string(operation.call.line);
  return history.shares_lines
             ? fmt::format("{} (events {}-{})", lines, operation.call.event, operation.ret.event)
             : lines;
}

std::string text_of(const Subject& subject, const Anomaly& anomaly, const Palette& palette) {
  const History& history = subject.history;
  const bool by_time = subject.clock.order == Order::Time;
  std::vector<const Operation*> operations = anomaly.operations;
  if (by_time) {
    std::stable_sort(
        operations.begin(), operations.end(),
        [](const Operation* a, const Operation* b) { return time_of(a->call) < time_of(b->call); });
  }
  Table table{{"lines", by_time ? "time" : "", "process", "operation"}};
  for (std::size_t i = 0; i < operations.size(); ++i) {
    const Operation& operation = *operations[i];
    const bool culprit = &operation == anomaly.culprit;
    if (i == 0 && operations.size() > kMostRows)
      table.push_back({"", "", "", "(the last few; --minimal-out writes them all)"});
    if (i + kMostRows < operations.size() && !culprit) continue;
    const std::string words =
        in_words(*subject.workload, operation) + (operation.known() ? "" : " (outcome unknown)");
    table.push_back({where(history, operation),
                     by_time ? fmt::format("{}-{}", operation.call.time.json(),
                                           operation.known() ? operation.ret.time.json() : "")
                             : "",
                     history.processes[operation.process].brief(),
                     culprit ? palette.paint(Verdict::Violation, words) : words});
  }
  std::string text = palette.paint(
      Verdict::Violation, anomaly.key.is_null()
                              ? "not linearizable"
                              : fmt::format("key {} is not linearizable", anomaly.key.brief()));
  text += fmt::format("\n\n{}\n{}\n", aligned(table), anomaly.explanation);
  for (const Fault& fault : faults_near(history, anomaly)) {
    text += fmt::format("Nemesis, on line {}: {}{}{}\n", fault.at.line, fault.name.brief(),
                        fault.value.is_null() ? "" : " ",
                        fault.value.is_null() ? "" : fault.value.brief());
  }
  for (const std::string& hint : anomaly.hints) text += fmt::format("Hint: {}\n", hint);
  return text + "\n";
}

}  // namespace

std::set<std::string> ignored_fields(const History& history) {
  std::set<std::string> fields = history.ignored_fields;
  if (any(history.timestamps, [](const auto& entry) { return !entry.second.read.is_null(); }))
    fields.insert("read_ts");
  if (any(history.timestamps, [](const auto& entry) { return !entry.second.commit.is_null(); }))
    fields.insert("commit_ts");
  return fields;
}

std::vector<Fault> faults_near(const History& history, const Anomaly& anomaly) {
  std::uint32_t end = 0;
  for (const Operation* const operation : anomaly.operations)
    end = std::max(end, operation->known() ? operation->ret.event : 0);
  const auto after = std::partition_point(history.faults.begin(), history.faults.end(),
                                          [&](const Fault& fault) { return fault.at.event < end; });
  return {after - std::min<std::ptrdiff_t>(kMostFaults, after - history.faults.begin()), after};
}

std::string text_of(const Subject& subject, const Judgement& judgement, double seconds,
                    const Output& output, const Palette& palette) {
  std::string text;
  if (!output.quiet) {
    text = heading(subject);
    for (const Anomaly& anomaly : judgement.anomalies) text += text_of(subject, anomaly, palette);
  }
  std::string outcome = judgement.reason;
  if (judgement.verdict == Verdict::Ok) outcome = "linearizable";
  if (judgement.keys_violated > 0) {
    outcome = subject.parts.size() == 1
                  ? "not linearizable"
                  : fmt::format("not linearizable, on {} of {}", grouped(judgement.keys_violated),
                                counted(subject.parts.size(), "key"));
    if (const std::size_t open =
            subject.parts.size() - judgement.keys_violated - judgement.keys_linearizable;
        open > 0)
      outcome += fmt::format(" ({} left undecided)", grouped(open));
  }
  return text +
         fmt::format("{}: {}: {}, {:.2f} s\n",
                     palette.paint(judgement.verdict, std::string(name_of(judgement.verdict))),
                     subject.history.name, outcome, seconds);
}

std::string conversion_note(const History& history, const std::string& destination) {
  return fmt::format("{}: {} from {}, in {} order\n{}", destination,
                     counted(history.operations.size(), "operation"), history.format,
                     name_of(history.order), ignored_note(history, history.ignored_fields));
}

}  // namespace tsafe::cli
