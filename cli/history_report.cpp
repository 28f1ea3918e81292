#include "cli/history_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "traces/import/record.h"

namespace tsafe::cli {
namespace {

constexpr std::size_t kMostRows = 20;
constexpr std::size_t kMostFaultsNamed = 3;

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

std::string account_of(const Subject& subject, const Anomaly& anomaly, const Palette& palette) {
  const History& history = subject.history;
  const bool by_time = subject.clock.order == Order::Time;
  const std::vector<const Operation*>& operations = anomaly.operations;
  std::vector<std::size_t> rows(operations.size());
  std::iota(rows.begin(), rows.end(), 0);
  if (by_time) {
    std::stable_sort(rows.begin(), rows.end(), [&](std::size_t a, std::size_t b) {
      return time_of(operations[a]->call) < time_of(operations[b]->call);
    });
  }
  Table table{{"", "lines", by_time ? "time" : "", "process", "operation"}};
  if (rows.size() > kMostRows)
    table.push_back({"", "", "", "", "(the last few; --minimal-out writes them all)"});
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Operation& operation = *operations[rows[i]];
    const bool culprit = &operation == anomaly.culprit;
    if (i + kMostRows < rows.size() && !culprit) continue;
    const std::string words =
        anomaly.words[rows[i]] + (operation.known()                    ? ""
                                  : operation.outcome == Outcome::Fail ? " (failed)"
                                                                       : " (outcome unknown)");
    table.push_back({anomaly.numbered ? fmt::format("T{}", rows[i] + 1) : "",
                     where(history, operation),
                     by_time ? fmt::format("{}-{}", operation.call.time.json(),
                                           operation.known() ? operation.ret.time.json() : "")
                             : "",
                     history.processes[operation.process].brief(),
                     culprit ? palette.paint(Verdict::Violation, words) : words});
  }
  std::string text = palette.paint(Verdict::Violation, title_of(anomaly));
  text += fmt::format("\n\n{}\n{}\n", aligned(table), anomaly.explanation);
  for (const Fault& fault : faults_near(history, anomaly)) {
    text += fmt::format("Nemesis, on line {}: {}\n", fault.at.line, words_of(fault));
  }
  for (const std::string& hint : anomaly.hints) text += fmt::format("Hint: {}\n", hint);
  return text + "\n";
}

std::string table_of_levels(const Judgement& judgement, const Palette& palette) {
  Table table;
  for (const auto& [name, verdict, only_timestamps] : judgement.checks)
    table.push_back({name, palette.paint(verdict, std::string(name_of(verdict))),
                     only_timestamps ? "only of the timestamps" : ""});
  return fmt::format(
      "{}\nThe strongest that hold: {}\n", aligned(table),
      judgement.strongest.empty() ? "none" : fmt::to_string(fmt::join(judgement.strongest, ", ")));
}

std::string summary_of(const Subject& subject, const Judgement& judgement) {
  if (!judgement.reason.empty()) return judgement.reason;
  const std::string& level = subject.chosen.consistency;
  if (judgement.verdict == Verdict::Ok) {
    if (!subject.transactions)
      return subject.workload ? "linearizable" : "the bank's invariants hold";
    return level + (subject.transactions->stamps > 0 ? ", and true to its timestamps" : "");
  }
  if (!subject.workload) {
    std::vector<std::string> types;
    for (const Anomaly& anomaly : judgement.anomalies) types.push_back(anomaly.type);
    return fmt::format("{}{}", fmt::join(types, ", "), level.empty() ? "" : ", at " + level);
  }
  if (subject.parts.size() == 1) return "not linearizable";
  const std::size_t open =
      subject.parts.size() - judgement.keys_violated - judgement.keys_linearizable;
  return fmt::format("not linearizable, on {} of {}{}", grouped(judgement.keys_violated),
                     counted(subject.parts.size(), "key"),
                     open > 0 ? fmt::format(" ({} left undecided)", grouped(open)) : "");
}

}  // namespace

std::string heading_of(const Subject& subject) {
  const History& history = subject.history;
  const auto with = [&](Outcome outcome) {
    return count(history.operations, [&](const Operation& o) { return o.outcome == outcome; });
  };
  std::string text = fmt::format("{}: {}, {} ({} failed, {} of unknown outcome)", history.name,
                                 history.format, counted(history.operations.size(), "operation"),
                                 grouped(with(Outcome::Fail)), grouped(with(Outcome::Info)));
  if (!history.faults.empty()) text += ", " + counted(history.faults.size(), "nemesis event");
  if (subject.workload || subject.transactions) {
    text += fmt::format("\n{}, as {}",
                        subject.workload      ? "Linearizability"
                        : subject.every_level ? "Every level"
                                              : "Level " + subject.chosen.consistency,
                        subject.chosen.workload);
    if (subject.transactions || (!subject.parts.empty() && !subject.parts[0].key.is_null()))
      text += fmt::format(", on {}", counted(keys_in(subject), "key"));
    if (!subject.chosen.initial.empty())
      text += ", starting from " + parse_json(subject.chosen.initial, *history.values).brief();
    text += subject.clock.order == Order::File   ? ", in the file's order"
            : subject.clock.order == Order::Time ? ", in order of time"
                                                 : ", with no clock";
    if (subject.clock.slack > 0) text += fmt::format(" with a slack of {}", subject.clock.slack);
  } else if (subject.chosen.workload == kBank) {
    text += fmt::format("\nBank invariants: no balance is negative, and the total is {}",
                        subject.total ? to_string(*subject.total) : "that of the first read");
  }
  if (subject.transactions) {
    text +=
        subject.transactions->stamps > 0
            ? fmt::format("\nTimestamps, on {}", counted(history.timestamps.size(), "transaction"))
            : "\nNo timestamps";
  }
  for (const std::string& note : history.notes) text.append("\n").append(note);
  return text + "\n" + ignored_note(ignored_fields(subject)) + "\n";
}

std::string title_of(const Anomaly& anomaly) {
  if (anomaly.breaks == kLinearizability) {
    return anomaly.key.is_null() ? "not linearizable"
                                 : fmt::format("key {} is not linearizable", anomaly.key.brief());
  }
  return fmt::format(
      "{}{}, which violates {}", anomaly.type,
      anomaly.also.empty() ? "" : fmt::format(" ({})", fmt::join(anomaly.also, ", ")),
      anomaly.breaks == kBank         ? "the bank's invariants"
      : anomaly.breaks == kTimestamps ? "the timestamps"
                                      : anomaly.breaks);
}

std::string words_of(const Fault& fault) {
  return fault.name.brief() + (fault.value.is_null() ? "" : " " + fault.value.brief());
}

std::size_t keys_in(const Subject& subject) {
  return subject.transactions ? subject.transactions->keys.size() : subject.parts.size();
}

std::set<std::string> ignored_fields(const Subject& subject) {
  const History& history = subject.history;
  std::set<std::string> fields = history.ignored_fields;
  if (subject.transactions && subject.reading.timestamps) return fields;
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
  return {after - std::min<std::ptrdiff_t>(kMostFaultsNamed, after - history.faults.begin()),
          after};
}

std::string text_of(const Subject& subject, const Judgement& judgement, double seconds,
                    const Output& output, const Palette& palette) {
  std::string text;
  if (!output.quiet) {
    text = heading_of(subject);
    for (const Anomaly& anomaly : judgement.anomalies)
      text += account_of(subject, anomaly, palette);
    if (subject.every_level && !judgement.checks.empty())
      text += table_of_levels(judgement, palette);
  }
  return text +
         fmt::format("{}: {}: {}, {:.2f} s\n",
                     palette.paint(judgement.verdict, std::string(name_of(judgement.verdict))),
                     subject.history.name, summary_of(subject, judgement), seconds);
}

std::string conversion_note(const History& history, const std::string& destination) {
  return fmt::format("{}: {} from {}, in {} order\n{}", destination,
                     counted(history.operations.size(), "operation"), history.format,
                     name_of(history.order), ignored_note(history.ignored_fields));
}

}  // namespace tsafe::cli
