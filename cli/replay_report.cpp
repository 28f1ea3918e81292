#include "cli/replay_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/text_report.h"

namespace tsafe::cli {
namespace {

std::string summary_of(const Replay& replay) {
  const bool one = replay.file.runs.size() == 1;
  if (replay.rejected > 0 && !one)
    return fmt::format("{} of {} rejected", grouped(replay.rejected),
                       counted(replay.file.runs.size(), "run"));
  if (replay.rejected > 0) {
    const Conformance& result = replay.shown[0].second;
    return result.violated.empty()
               ? fmt::format("{} cannot explain event {}", result.model, result.explained + 1)
               : result.violated + " is violated";
  }
  if (replay.stop) return fmt::format("the {} ended the search", name_of(*replay.stop));
  if (replay.events == 0) return "it has no events, so there is nothing to judge";
  return fmt::format("{} explains {}{}", replay.file.model, counted(replay.events, "event"),
                     one ? "" : " in " + counted(replay.accepted, "run")) +
         (replay.file.property.empty()
              ? ""
              : fmt::format(", which do not violate {} as the file says", replay.file.property));
}

}  // namespace

std::string complaint_about(const LoggedRun& logged, const Conformance& result) {
  if (result.explained == logged.trace.steps.size()) return result.trace.explanation;
  const TraceStep& event = logged.trace.steps[result.explained];
  const std::string label = fmt::format("{}: {}", event.actor, event.action);
  const std::uint32_t line = logged.lines[result.explained];
  const std::string which =
      fmt::format("event {}{}, {}", result.explained + 1,
                  line == 0 ? "" : fmt::format(" (line {})", line), json_quoted(label));
  if (result.stop) return fmt::format("The search had not got past {}.", which);
  if (result.allowed.contains(label))
    return fmt::format(
        "The model cannot explain {}. It allows that step there, but not with those changes.",
        which);
  return fmt::format("The model cannot explain {}. There it allows {}.", which,
                     result.allowed.empty()
                         ? "no logged step"
                         : fmt::format("only: {}", fmt::join(result.allowed, "; ")));
}

std::string text_of(const Replay& replay, const Output& output, const Palette& palette) {
  std::string text;
  for (const auto& [logged, result] : replay.shown) {
    if (!logged->name.empty()) text += fmt::format("Run {}: ", logged->name);
    text += command_of(result) + "\n\n";
    if (!result.violated.empty())
      text += palette.paint(Verdict::Violation, result.violated + " is violated") + "\n\n";
    Trace marked = result.trace;
    for (std::size_t i = 0; i < marked.steps.size(); ++i)
      marked.steps[i].actor += result.logged[i] ? "" : " (unlogged)";
    text += steps_of(marked, output);
    if (const std::string complaint = complaint_about(*logged, result); !complaint.empty())
      text += complaint + "\n\n";
  }
  if (!replay.unlogged.empty())
    text +=
        fmt::format("Unlogged actions, found by search: {}\n", fmt::join(replay.unlogged, ", "));
  if (replay.verdict() != Verdict::Ok && !replay.doubted.empty())
    text += fmt::format("Check the spelling of these, which the model does not seem to have: {}\n",
                        fmt::join(replay.doubted, ", "));
  text += ignored_note(replay.file.ignored_fields);
  return fmt::format("{}{}: {}: {}, {:.2f} s\n", output.quiet ? "" : text,
                     palette.paint(replay.verdict(), std::string(name_of(replay.verdict()))),
                     replay.path, summary_of(replay), replay.seconds);
}

}  // namespace tsafe::cli
