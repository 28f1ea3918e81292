#include "cli/model_commands.h"

#include <fmt/format.h>

#include "checker/explore/client_history.h"
#include "checker/explore/narrator.h"
#include "cli/html_report.h"
#include "cli/json_report.h"
#include "cli/junit_report.h"
#include "cli/output_file.h"
#include "cli/replay_report.h"
#include "cli/text_report.h"
#include "traces/write_history.h"

namespace tsafe::cli {
namespace {

constexpr std::size_t kMostRejections = 3;

const PropertyResult* first_violated(const std::vector<PropertyResult>& properties) {
  for (const PropertyResult& property : properties) {
    if (property.trace) return &property;
  }
  return nullptr;
}

// A limit that has ended the search must not lose what it found.
void export_run(const ModelCommand& command, const Setup& setup, const Run& run,
                const PropertyResult* violated, std::ostream& out) {
  if (!command.trace_out.empty()) {
    LoggedRun logged{.trace = violated != nullptr ? *violated->trace
                                                  : Narrator(command.blueprint, run).tell()};
    for (const OptionInfo& option : setup.options) logged.options[option.name] = option.value;
    const TraceFile file{.model = setup.model,
                         .bugs = command.blueprint.settings.bugs,
                         .property = violated != nullptr ? violated->name : "",
                         .runs = {logged}};
    write_to(command.trace_out, out, [&](std::ostream& to) { write_trace(file, to); });
  }
  if (!command.history_out.empty()) {
    const History history = client_history(command.blueprint, run, Budget());
    write_to(command.history_out, out,
             [&](std::ostream& to) { write_history(history, Order::File, to); });
  }
}

template <class Result>
Ending ending_of(const Result& result, const Context& context) {
  const Output& output = context.output;
  Ending ending{.verdict = result.verdict, .seconds = result.seconds, .title = command_of(result)};
  ending.report = output.json ? json_of(result) : text_of(result, output, context.palette);
  if (!output.html.empty()) ending.page = page_of(result);
  for (const PropertyResult& property : result.properties) {
    if (property.verdict == Verdict::Violation) ending.violated.insert(property.name);
    // A simulation decides no property, but its clean verdict covers them all.
    if (property.verdict == Verdict::Ok || (result.verdict == Verdict::Ok && !property.skipped))
      ending.held.insert(property.name);
    if (output.junit.empty()) continue;
    TestCase test{property.name,
                  status_for(result.verdict == Verdict::Ok ? result.verdict : property.verdict),
                  property.reason};
    if (is_moot(property, result.verdict)) test.status = TestCase::Status::Skipped;
    if (property.trace) {
      test.message = fmt::format("{} is violated{}", property.name, length_of(*property.trace));
      test.details = steps_of(*property.trace, output) + property.trace->explanation;
    }
    ending.tests.push_back(test);
  }
  return ending;
}

// Runs with the same options and events have the same verdict.
std::string pattern_of(const LoggedRun& run) {
  std::string pattern;
  for (const auto& [name, value] : run.options) pattern += fmt::format("{:?}={:?}", name, value);
  for (const TraceStep& step : run.trace.steps) {
    pattern += fmt::format("|{:?}{:?}", step.actor, step.action);
    for (const Change& change : step.changes)
      pattern += fmt::format("{:?}={:?}", change.variable, change.after);
  }
  return pattern;
}

// A misspelt name in `logged` would let the search invent the steps that it was meant to forbid.
// One in an event only fails, but perhaps after a long search.
void check_names(const ModelType& model, const Budget& budget, Replay& replay) {
  const TraceFile& file = replay.file;
  if (file.complete) return;
  std::set<std::string> unused = file.logged;
  std::set<std::map<std::string, std::string>> sizes;
  replay.doubted = file.logged;
  for (const LoggedRun& run : file.runs) {
    sizes.insert(run.options);
    for (const TraceStep& event : run.trace.steps) {
      unused.erase(event.action);
      replay.doubted.insert({event.action, event.actor});
    }
  }
  for (auto options = sizes.rbegin(); options != sizes.rend(); ++options)
    replay.doubted = never_met(replay.doubted, {model, {*options, file.bugs}}, budget);
  for (const std::string& action : unused) {
    if (!sizes.empty() && replay.doubted.contains(action))
      throw InputError(
          fmt::format("'logged' has '{}', but under these options the model seems to have no such "
                      "action; correct or remove it",
                      action));
  }
}

void replay_runs(const ModelType& model, const Context& context, Replay& replay) {
  check_names(model, context.budget, replay);
  std::map<std::string, Verdict> verdicts;
  context.progress.start("replaying", "run");
  for (const LoggedRun& logged : replay.file.runs) {
    const auto [entry, added] = verdicts.try_emplace(pattern_of(logged));
    if (added) {
      Conformance result = conform(model, replay.file, logged, context.budget);
      entry->second = result.verdict;
      replay.stop = result.stop;
      for (std::size_t i = 0; i < result.trace.steps.size(); ++i) {
        if (!result.logged[i]) replay.unlogged.insert(result.trace.steps[i].action);
      }
      if (replay.file.runs.size() == 1 ||
          (result.verdict != Verdict::Ok && replay.shown.size() < kMostRejections))
        replay.shown.emplace_back(&logged, std::move(result));
    }
    if (replay.stop) return;
    ++(entry->second == Verdict::Ok ? replay.accepted : replay.rejected);
    replay.events += logged.trace.steps.size();
    ++context.progress.done;
  }
}

}  // namespace

Ending run(const ExploreModel& command, const Context& context) {
  if (command.distributed && command.options.transport == nullptr)
    throw InputError(
        "--distributed works only on the command line, as `explore ... --distributed`");
  const Exploration result =
      explore(command.blueprint, command.options, context.budget, context.progress);
  Ending ending = ending_of(result, context);
  if (any(result.properties, [](const PropertyResult& property) { return property.skipped; }))
    ending.caveat = "safety only";
  if (!result.bound.empty()) ending.caveat = "bounded";
  if (const PropertyResult* const violated = first_violated(result.properties)) {
    export_run(command, result, violated->run, violated, context.out);
  } else if (!(command.trace_out + command.history_out).empty() && !context.output.json &&
             !context.output.quiet) {
    ending.report.insert(
        0, "No counterexample, so no run was written. `simulate --runs 1` writes a sample.\n\n");
  }
  return ending;
}

Ending run(const SimulateModel& command, const Context& context) {
  const Simulation result =
      simulate(command.blueprint, command.options, context.budget, context.progress);
  Ending ending = ending_of(result, context);
  ending.caveat = "sampled";
  if (!result.stop || result.verdict == Verdict::Violation)
    export_run(command, result, result.last, first_violated(result.properties), context.out);
  return ending;
}

Ending run(const ReplayTrace& command, const Context& context) {
  Replay replay{command.path};
  const std::optional<Stop> stop = stop_in([&] {
    replay.file = read_trace(command.path, context.read_watcher());
    try {
      replay_runs(context.catalogue.model_named(replay.file.model), context, replay);
    } catch (const ModelError&) {
      throw;
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", command.path, error.what()));
    }
  });
  if (stop) replay.stop = stop;
  replay.seconds = context.budget.seconds_used();
  const Output& output = context.output;
  return {.verdict = replay.verdict(),
          .seconds = replay.seconds,
          .report = output.json ? json_of(replay) : text_of(replay, output, context.palette),
          .title = command.path,
          .tests = {{"replay", status_for(replay.verdict()), text_of(replay, {.quiet = true}, {}),
                     output.junit.empty() ? "" : text_of(replay, {}, {})}},
          .page = output.html.empty() ? "" : page_of(replay)};
}

}  // namespace tsafe::cli
