#include "cli/history_commands.h"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "cli/history_report.h"
#include "cli/json_report.h"
#include "traces/input_error.h"
#include "traces/witness.h"
#include "traces/write_history.h"

namespace tsafe::cli {
namespace {

namespace fs = std::filesystem;

void refuse_to_overwrite(const std::string& input, const std::string& output) {
  std::error_code ignored;
  if (fs::equivalent(input, output, ignored))
    throw InputError(output + ": this is the input; name another file");
}

// A file appears whole or not at all.
void write_to(const std::string& path, std::ostream& out,
              const std::function<void(std::ostream&)>& write) {
  if (path == "-") return write(out);
  std::error_code error;
  const bool direct = fs::exists(fs::symlink_status(path, error)) &&
                      !fs::is_regular_file(fs::symlink_status(path, error));
  const std::string draft = direct ? path : fmt::format("{}.{}.part", path, getpid());
  std::ofstream file(draft, std::ios::binary);
  write(file);
  file.close();
  error.assign(file ? 0 : errno, std::generic_category());
  if (file && !direct) fs::rename(draft, path, error);
  if (file && !error) return;
  if (std::error_code ignored; !direct) fs::remove(draft, ignored);
  throw InputError(fmt::format("{}: cannot write it: {}", path, error.message()));
}

// Reads the file and runs the job on it, unless a limit comes first.
Ending on_history(const HistoryCommands& context, const std::string& file,
                  const ReadOptions& reading, const std::function<Ending(History&)>& job) {
  Ending outcome;
  context.progress.start("reading", "");
  const std::optional<Stop> stop = stop_in([&] {
    context.budget.check();
    context.budget.with_threads([&] {
      History history = read_history(file, reading, [&](std::size_t bytes) {
        context.budget.check();
        context.budget.require(bytes);
      });
      outcome = job(history);
    });
  });
  if (stop) {
    const std::string reason = fmt::format("the {} came before it was read", name_of(*stop));
    outcome.report = context.output.json ? json_of(file, "unknown", reason)
                                         : fmt::format("unknown: {}: {}\n", file, reason);
  }
  outcome.seconds = context.budget.seconds_used();
  return outcome;
}

Ending outcome_of(const HistoryCommands& context, const Subject& subject,
                  const Judgement& judgement) {
  const double seconds = context.budget.seconds_used();
  Ending outcome{.verdict = judgement.verdict};
  for (const auto& [name, verdict] : judgement.checks) {
    if (verdict == Verdict::Violation) outcome.violated.insert(name);
  }
  // It is the linearizability of the whole store.
  if (outcome.violated.contains("strict-serializable")) outcome.violated.insert(kLinearizability);
  outcome.report = context.output.json
                       ? json_of(subject, judgement, seconds)
                       : text_of(subject, judgement, seconds, context.output, context.palette);
  return outcome;
}

}  // namespace

Ending HistoryCommands::check(const CheckHistories& command, const std::string& file) const {
  refuse_to_overwrite(file, command.witness_out);
  refuse_to_overwrite(file, command.minimal_out);
  return on_history(*this, file, command.reading, [&](History& history) {
    const Subject subject(history, command.interpretation, workloads);
    Judgement judgement = tsafe::check(subject, budget, progress);
    if (judgement.verdict == Verdict::Ok && !command.witness_out.empty()) {
      write_to(command.witness_out, out, [&](std::ostream& to) {
        write_witness({command.reading, subject.chosen, std::move(judgement.evidence)}, to);
      });
    }
    if (!judgement.anomalies.empty() && !command.minimal_out.empty()) {
      write_to(command.minimal_out, out, [&](std::ostream& to) {
        write_history(judgement.anomalies[0].minimal, subject.clock.order, to);
      });
    }
    return outcome_of(*this, subject, judgement);
  });
}

Ending HistoryCommands::verify(const VerifyWitness& command) const {
  const Witness witness = read_witness(command.witness);
  return on_history(*this, command.file, witness.reading, [&](History& history) {
    const Subject subject(history, witness.interpretation, workloads);
    return outcome_of(*this, subject, tsafe::verify(subject, witness.evidence, budget));
  });
}

Ending HistoryCommands::convert(const ConvertHistory& command) const {
  refuse_to_overwrite(command.file, command.destination);
  return on_history(*this, command.file, command.reading, [&](History& history) {
    require_results(history);
    write_to(command.destination, out,
             [&](std::ostream& to) { write_history(history, history.order, to); });
    const bool silent = command.destination == "-" || output.quiet;
    return Ending{.verdict = Verdict::Ok,
                  .report = silent ? "" : conversion_note(history, command.destination)};
  });
}

}  // namespace tsafe::cli
