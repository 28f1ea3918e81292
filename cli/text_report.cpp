#include "cli/text_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>

namespace tsafe::cli {
namespace {

std::string changes_in(const TraceStep& step) {
  std::vector<std::string> changes;
  for (const auto& [variable, before, after] : step.changes) {
    changes.push_back(fmt::format("{}: {} -> {}", variable, before, after));
  }
  return fmt::to_string(fmt::join(changes, ", "));
}

std::string counterexamples(const std::vector<PropertyResult>& properties,
                            const std::function<std::string(const Trace&)>& origin,
                            const Output& output, const Palette& palette) {
  std::string text;
  const Trace* previous = nullptr;
  for (const PropertyResult& property : properties) {
    if (!property.trace) continue;
    const Trace& trace = *property.trace;
    const std::string title = palette.paint(Verdict::Violation, property.name + " is violated");
    if (previous != nullptr && previous->steps == trace.steps &&
        previous->loop_start == trace.loop_start) {
      text += title + " by the same run\n\n";
    } else {
      text += fmt::format("{}{} ({})\n\n{}", title, length_of(trace), origin(trace),
                          steps_of(trace, output));
    }
    if (!trace.explanation.empty()) text += trace.explanation + "\n\n";
    previous = &trace;
  }
  return text;
}

std::string properties_of(const Exploration& result, const Palette& palette) {
  Table table;
  for (const PropertyResult& property : result.properties) {
    const std::string note =
        property.depth ? "after " + counted(*property.depth, "step") : property.reason;
    table.push_back({property.name, palette.paint(property.verdict, status_of(property)), note});
  }
  return aligned(table) + "\n";
}

std::string actions_of(const Exploration& result, const Output& output) {
  Table table;
  std::vector<std::string> idle;
  for (const auto& [action, fired] : result.firings) {
    table.push_back({action, fired == 0 ? "never fired" : grouped(fired)});
    if (fired == 0) idle.push_back(action);
  }
  if (output.actions) return aligned(table) + "\n";
  if (!result.complete || result.coarse || idle.empty()) return "";
  return fmt::format("Actions that never fired: {}.\n\n", fmt::join(idle, ", "));
}

std::string summary(const Exploration& result, const Palette& palette) {
  std::string line =
      fmt::format("{}: {}{}, {}, depth {}, {:.2f} s",
                  palette.paint(result.verdict, std::string(name_of(result.verdict))),
                  counted(result.states, result.coarse ? "coarse state" : "state"),
                  result.symmetry ? " up to symmetry" : "",
                  counted(result.transitions, "transition"), result.depth, result.seconds);
  if (result.symmetry && result.liveness_states != 0) {
    line += fmt::format("; {} for liveness", counted(result.liveness_states, "state"));
  }
  if (result.ranks > 1) line += fmt::format("; on {} ranks", result.ranks);
  if (result.stop) line += fmt::format("; ended by the {}", name_of(*result.stop));
  if (any(result.properties, std::mem_fn(&PropertyResult::skipped))) line += "; safety only";
  if (!result.bound.empty()) line += "; bounded, not exhaustive: " + result.bound;
  return line + "\n";
}

}  // namespace

std::string length_of(const Trace& trace) {
  const std::string steps = counted(trace.loop_start.value_or(trace.steps.size()), "step");
  if (!trace.loop_start) return fmt::format(" after {}", steps);
  const bool stuck = trace.loop_start == trace.steps.size();
  return fmt::format(": the run {} after {}", stuck ? "is stuck" : "loops", steps);
}

std::string status_of(const PropertyResult& property) {
  if (property.verdict == Verdict::Violation) return "violated";
  if (property.verdict == Verdict::Unknown) return property.skipped ? "skipped" : "undecided";
  return property.kind == PropertyKind::Reachable ? "reached" : "holds";
}

std::string command_of(const Setup& result) {
  std::string line = result.model;
  for (const OptionInfo& option : result.options) {
    if (option.value == "false" || option.value == "auto") continue;
    line += " --" + option.name + (option.choices.empty() ? "" : " " + option.value);
  }
  for (const std::string& bug : result.bugs) line += " --bug " + bug;
  return line;
}

std::string steps_of(const Trace& trace, const Output& output) {
  if (trace.steps.empty()) return "";
  const bool timed = trace.steps.front().time.has_value();
  Table table{{timed ? "time" : "#", "actor", "step"}};
  for (std::size_t i = 0; i < trace.steps.size(); ++i) {
    const TraceStep& step = trace.steps[i];
    if (trace.loop_start == i)
      table.push_back({"", "", "(from here on, the steps repeat for ever)"});
    const bool told = !step.text.empty();
    table.push_back({std::to_string(step.time.value_or(i + 1)), step.actor,
                     told ? step.text : fmt::format("{} ({})", step.action, changes_in(step))});
    if (!output.changes || !told) continue;
    for (const auto& [variable, before, after] : step.changes) {
      table.push_back({"", "", fmt::format("    {}: {} -> {}", variable, before, after)});
    }
  }
  return aligned(table) + "\n";
}

std::string text_of(const Simulation& result, const Output& output, const Palette& palette) {
  std::string line =
      fmt::format("{}: {}, {}, {:.2f} s",
                  palette.paint(result.verdict, std::string(sampled_name_of(result.verdict))),
                  counted(result.runs, "run"), counted(result.steps, "step"), result.seconds);
  if (result.cut_short > 0) line += fmt::format("; {} reached --depth", grouped(result.cut_short));
  if (result.stop) line += fmt::format("; ended by the {}", name_of(*result.stop));
  if (output.quiet) return line + "\n";
  Table table;
  for (const PropertyResult& property : result.properties)
    table.push_back({property.name, property.trace ? palette.paint(Verdict::Violation, "violated")
                                                   : "no violation found"});
  const auto origin = [&](const Trace& /*trace*/) {
    return fmt::format("shortened from the {} of --seed {}", counted(result.unshortened, "step"),
                       result.seed + result.runs - 1);
  };
  return fmt::format("{}{}{}\n{}\n", command_of(result) + "\n\n",
                     counterexamples(result.properties, origin, output, palette), aligned(table),
                     line);
}

std::string text_of(const Exploration& result, const Output& output, const Palette& palette) {
  if (output.quiet) return summary(result, palette);
  const auto origin = [&](const Trace& trace) {
    return counted(trace.loop_start ? result.liveness_states : result.states, "state") +
           " searched";
  };
  return command_of(result) + "\n\n" + counterexamples(result.properties, origin, output, palette) +
         properties_of(result, palette) + actions_of(result, output) + summary(result, palette);
}

std::string text_of(const std::vector<Case>& cases, const std::vector<Ending>& outcomes,
                    const Output& output, const Palette& palette) {
  Table table{{"", "line", "expected", "outcome", "seconds", "run"}};
  std::string surprises;
  std::size_t failed = 0;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    const bool expected = cases[i].expects(outcomes[i]);
    table.push_back(
        {expected ? palette.paint(Verdict::Ok, "pass") : palette.paint(Verdict::Violation, "FAIL"),
         std::to_string(cases[i].line), cases[i].expectation(), outcomes[i].name(),
         fmt::format("{:.2f}", outcomes[i].seconds), cases[i].name});
    if (expected) continue;
    ++failed;

    surprises += fmt::format("The surprise on line {} (expected: {}):\n\n{}\n", cases[i].line,
                             cases[i].expectation(), outcomes[i].report);
  }
  const std::size_t left = cases.size() - outcomes.size();
  const std::string total = fmt::format("{} passed, {} failed{}\n", outcomes.size() - failed,
                                        failed, left == 0 ? "" : fmt::format(", {} not run", left));
  return output.quiet ? total : fmt::format("{}\n{}{}", aligned(table), surprises, total);
}

std::string text_of(const Catalogue& catalogue) {
  Table table;
  for (const ModelType& model : catalogue.models) table.push_back({model.name, model.summary});
  return aligned(table) +
         fmt::format("\n`{} models MODEL` gives a model's options, properties and bugs.\n",
                     catalogue.program);
}

std::string text_of(const ModelType& model, const Declarations& declared) {
  Table options;
  for (const OptionInfo& option : declared.options) {
    const std::string values = fmt::format(" ({}; default {})", option.choices, option.fallback);
    options.push_back(
        {"--" + option.name, option.meaning + (option.choices.empty() ? "" : values)});
  }
  Table properties;
  for (const int number : declared.property_order()) {
    const Property& property = declared.properties[number];
    properties.push_back({property.name, std::string(name_of(property.kind)), property.meaning});
  }
  Table bugs;
  for (const BugInfo& bug : declared.bugs) bugs.push_back({bug.name, bug.meaning});

  const auto section = [](const char* title, const Table& table) {
    return table.empty() ? "" : fmt::format("\n{}\n{}", title, aligned(table));
  };
  return fmt::format("{}: {}\n", model.name, model.summary) + section("Options", options) +
         section("Properties", properties) + section("Bugs, for --bug", bugs);
}

}  // namespace tsafe::cli
