#include "cli/history_commands.h"

#include <fmt/format.h>

#include "cli/history_report.h"
#include "cli/html_report.h"
#include "cli/json_report.h"
#include "cli/junit_report.h"
#include "cli/output_file.h"
#include "traces/input_error.h"
#include "traces/witness.h"
#include "traces/write_history.h"

namespace tsafe::cli {
namespace {

// Runs a job on the file, unless a limit comes before that is read.
Ending on_file(const Context& context, const std::string& file,
               const std::function<Ending()>& job) {
  Ending outcome;
  const std::optional<Stop> stop = stop_in([&] {
    context.budget.check();
    context.budget.with_threads([&] { outcome = job(); });
  });
  if (stop) {
    const std::string reason = fmt::format("the {} came before it was read", name_of(*stop));
    outcome.report = context.output.json ? json_of(file, "unknown", reason)
                                         : fmt::format("unknown: {}: {}\n", file, reason);
    outcome.page = page_of(file, "unknown", reason);
  }
  outcome.title = file;
  outcome.seconds = context.budget.seconds_used();
  return outcome;
}

Ending outcome_of(const Context& context, const Subject& subject, const Judgement& judgement) {
  const double seconds = context.budget.seconds_used();
  Ending outcome{.verdict = judgement.verdict};
  for (const Check& check : judgement.checks) {
    if (check.verdict == Verdict::Violation) outcome.violated.insert(check.name);
    if (check.verdict == Verdict::Ok) outcome.held.insert(check.name);
  }
  // It is the linearizability of the whole store.
  for (std::set<std::string>* const names : {&outcome.violated, &outcome.held}) {
    if (names->contains("strict-serializable")) names->insert(kLinearizability);
  }
  outcome.report = context.output.json
                       ? json_of(subject, judgement, seconds)
                       : text_of(subject, judgement, seconds, context.output, context.palette);
  if (!context.output.html.empty())
    outcome.page = page_of(subject, judgement, seconds, context.output.results);
  if (context.output.junit.empty() || judgement.checks.empty()) return outcome;
  const std::string summary = text_of(subject, judgement, seconds, {.quiet = true}, {});
  const std::string details = text_of(subject, judgement, seconds, {}, {});
  for (const Check& check : judgement.checks)
    outcome.tests.push_back({check.name, status_for(check.verdict), summary, details});
  return outcome;
}

}  // namespace

Ending run(const CheckHistories& command, const std::string& file, const Context& context) {
  return on_file(context, file, [&] {
    History history = read_history(file, command.reading, context.read_watcher());
    const Subject subject(history, command.interpretation, context.catalogue.workloads);
    Judgement judgement = tsafe::check(subject, context.budget, context.progress);
    if (judgement.verdict == Verdict::Ok && !command.witness_out.empty()) {
      write_to(command.witness_out, context.out, [&](std::ostream& to) {
        write_witness({command.reading, subject.chosen, std::move(judgement.evidence)}, to);
      });
    }
    if (!judgement.anomalies.empty() && !command.minimal_out.empty()) {
      write_to(command.minimal_out, context.out, [&](std::ostream& to) {
        write_history(judgement.anomalies[0].minimal, subject.clock.order, to);
      });
    }
    return outcome_of(context, subject, judgement);
  });
}

Ending run(const VerifyWitness& command, const Context& context) {
  return on_file(context, command.file, [&] {
    const Witness witness = read_witness(command.witness, context.read_watcher());
    History history = read_history(command.file, witness.reading, context.read_watcher());
    const Subject subject(history, witness.interpretation, context.catalogue.workloads);
    return outcome_of(context, subject, tsafe::verify(subject, witness.evidence, context.budget));
  });
}

Ending run(const ConvertHistory& command, const Context& context) {
  return on_file(context, command.file, [&] {
    const History history = read_history(command.file, command.reading, context.read_watcher());
    require_results(history);
    write_to(command.destination, context.out,
             [&](std::ostream& to) { write_history(history, history.order, to); });
    const bool silent = command.destination == "-" || context.output.quiet;
    return Ending{.verdict = Verdict::Ok,
                  .report = silent ? "" : conversion_note(history, command.destination)};
  });
}

}  // namespace tsafe::cli
