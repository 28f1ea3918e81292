#include "cli/json_report.h"

#include "cli/history_report.h"
#include "cli/json_values.h"

namespace tsafe::cli {
namespace {

Json object_of(const TraceStep& step) {
  Json object{{"actor", step.actor}, {"action", step.action}, {"text", step.text}};
  if (step.time) object["time"] = *step.time;
  Json& changes = object["changes"] = Json::array();
  for (const auto& [variable, before, after] : step.changes) {
    changes.push_back({{"variable", variable}, {"before", before}, {"after", after}});
  }
  for (const auto& [sent, label] : step.hears)
    object["hears"].push_back({{"step", sent}, {"label", label}});
  for (const auto& [actor, label] : step.tells)
    object["tells"].push_back({{"actor", actor}, {"label", label}});
  for (const auto& [kind, from, to, label] : step.spans)
    object["spans"].push_back({{"kind", kind}, {"from", from}, {"to", to}, {"label", label}});
  return object;
}

Json object_of(std::string_view verdict, const Setup& setup) {
  Json object{{"verdict", verdict},
              {"model", setup.model},
              {"options", Json::object()},
              {"bugs", setup.bugs}};
  for (const OptionInfo& option : setup.options) object["options"][option.name] = option.value;
  return object;
}

Json object_of(const PropertyResult& property) {
  Json object{{"name", property.name},
              {"kind", name_of(property.kind)},
              {"verdict", name_of(property.verdict)}};
  if (property.skipped) object["skipped"] = true;
  if (!property.reason.empty()) object["reason"] = property.reason;
  if (property.depth) object["depth"] = *property.depth;
  if (property.trace) add_trace(object, *property.trace);
  return object;
}

Json object_of(const Exploration& result) {
  Json object = object_of(name_of(result.verdict), result);
  object.update({{"states", result.states},
                 {"transitions", result.transitions},
                 {"depth", result.depth},
                 {"exhaustive", result.exhaustive()},
                 {"symmetry", result.symmetry},
                 {"seconds", result.seconds},
                 {"properties", Json::array()},
                 {"actions", result.firings}});
  for (const PropertyResult& property : result.properties) {
    object["properties"].push_back(object_of(property));
  }
  if (result.coarse) object["coarse"] = true;
  if (result.ranks > 1)
    object.update({{"ranks", result.ranks}, {"exchanged_bytes", result.exchanged_bytes}});
  if (result.liveness_states != 0) object["liveness_states"] = result.liveness_states;
  if (result.stop) object["stopped_by"] = name_of(*result.stop);
  if (!result.bound.empty()) object["bound"] = result.bound;
  return object;
}

Json json(Value value) { return Json::parse(value.json()); }

Json object_of(const History& history, const Anomaly& anomaly) {
  std::set<std::uint32_t> lines;
  Json operations = Json::array();
  for (const Operation* const operation : anomaly.operations) {
    lines.insert({operation->call.line, std::max(operation->call.line, operation->ret.line)});
    operations.push_back({{"place", history.place(operation->call.line)},
                          {"process", json(history.processes[operation->process])},
                          {"f", history.function_of(*operation)},
                          {"input", json(operation->input)},
                          {"output", json(operation->output)},
                          {"type", name_of(operation->outcome)},
                          {"culprit", operation == anomaly.culprit}});
  }
  Json faults = Json::array();
  for (const Fault& fault : faults_near(history, anomaly)) {
    faults.push_back(
        {{"line", fault.at.line}, {"f", json(fault.name)}, {"value", json(fault.value)}});
  }
  Json cycle = Json::array();
  for (const Link& link : anomaly.cycle) {
    cycle.push_back({{"from", link.from},
                     {"to", link.to},
                     {"relation", link.relation},
                     {"key", json(link.key)},
                     {"explanation", link.sentence}});
  }
  return {
      {"type", anomaly.type},     {"also", anomaly.also},     {"violates", anomaly.breaks},
      {"key", json(anomaly.key)}, {"lines", lines},           {"explanation", anomaly.explanation},
      {"hints", anomaly.hints},   {"operations", operations}, {"cycle", cycle},
      {"nemesis", faults}};
}

}  // namespace

void add_trace(Json& object, const Trace& trace, const std::vector<bool>& logged) {
  object["explanation"] = trace.explanation;
  if (trace.loop_start) object["loop_start"] = *trace.loop_start;
  Json& steps = object["trace"] = Json::array();
  for (const TraceStep& step : trace.steps) {
    steps.push_back(object_of(step));
    if (!logged.empty()) steps.back()["logged"] = logged[steps.size() - 1];
  }
}

std::string json_of(const Subject& subject, const Judgement& judgement, double seconds) {
  const History& history = subject.history;
  Json object{{"verdict", name_of(judgement.verdict)},
              {"file", history.name},
              {"format", history.format},
              {"workload", subject.chosen.workload},
              {"order", name_of(subject.clock.order)},
              {"clock_slack", subject.clock.slack},
              {"independent", subject.chosen.independent},
              {"checks", names_of(judgement.checks)},
              {"ignored_fields", ignored_fields(subject)},
              {"notes", history.notes},
              {"operations", history.operations.size()},
              {"keys", keys_in(subject)},
              {"seconds", seconds},
              {"anomalies", Json::array()}};
  if (subject.transactions) {
    object["consistency"] = subject.chosen.consistency;
    for (const Check& check : judgement.checks)
      (check.name == kTimestamps ? object[check.name] : object["levels"][check.name]) =
          name_of(check.verdict);
    if (subject.every_level) object["strongest"] = judgement.strongest;
  } else {
    object["keys_linearizable"] = judgement.keys_linearizable;
    object["keys_violated"] = judgement.keys_violated;
  }
  for (const Anomaly& anomaly : judgement.anomalies)
    object["anomalies"].push_back(object_of(history, anomaly));
  if (!judgement.reason.empty()) object["reason"] = judgement.reason;
  if (judgement.stop) object["stopped_by"] = name_of(*judgement.stop);
  return line_of(object);
}

std::string json_of(const std::string& file, const char* verdict, const std::string& reason) {
  return line_of({{"verdict", verdict}, {"file", file}, {"reason", reason}});
}

std::string json_of(const Exploration& result) { return line_of(object_of(result)); }

std::string json_of(const Simulation& result) {
  Json object = object_of(sampled_name_of(result.verdict), result);
  object.update({{"runs", result.runs},
                 {"steps", result.steps},
                 {"seed", result.seed},
                 {"cut_short", result.cut_short},
                 {"exhaustive", false},
                 {"seconds", result.seconds},
                 {"properties", Json::array()}});
  for (const PropertyResult& property : result.properties) {
    object["properties"].push_back(object_of(property));
    if (result.verdict == Verdict::Ok) object["properties"].back()["verdict"] = object["verdict"];
  }
  if (result.stop) object["stopped_by"] = name_of(*result.stop);
  return line_of(object);
}

std::string json_of(const Replay& replay) {
  Json object{{"verdict", name_of(replay.verdict())},
              {"file", replay.path},
              {"model", replay.file.model},
              {"accepted", replay.accepted},
              {"rejected", replay.rejected},
              {"events", replay.events},
              {"unlogged", replay.unlogged},
              {"ignored_fields", replay.file.ignored_fields},
              {"seconds", replay.seconds},
              {"runs", Json::array()}};
  for (const auto& [logged, result] : replay.shown) {
    Json run = object_of(name_of(result.verdict), result);
    if (!logged->name.empty()) run["run"] = Json::parse(logged->name);
    if (!result.violated.empty()) run["property"] = result.violated;
    run["explained"] = result.explained;
    if (result.explained < logged->lines.size())
      run.update({{"line", logged->lines[result.explained]}, {"allowed", result.allowed}});
    add_trace(run, result.trace, result.logged);
    run["explanation"] = complaint_about(*logged, result);

    object["runs"].push_back(run);
  }
  if (replay.stop) object["stopped_by"] = name_of(*replay.stop);
  return line_of(object);
}

std::string json_of(const Case& run, const Ending& outcome) {
  Json object{{"verdict", name_of(outcome.verdict)},
              {"name", run.name},
              {"line", run.line},
              {"arguments", run.arguments},
              {"expected", run.expectation()},
              {"surprise", !run.expects(outcome)},
              {"violated", outcome.violated},
              {"seconds", outcome.seconds}};
  object["result"] = Json::parse(outcome.report);
  return line_of(object);
}

std::string json_of(const ModelType& model, const Declarations& declared) {
  Json object{{"name", model.name},
              {"summary", model.summary},
              {"options", Json::array()},
              {"properties", Json::array()},
              {"bugs", Json::array()}};
  for (const OptionInfo& option : declared.options) {
    object["options"].push_back({{"name", option.name},
                                 {"meaning", option.meaning},
                                 {"choices", option.choices},
                                 {"default", option.fallback}});
  }
  for (const int number : declared.property_order()) {
    const Property& property = declared.properties[number];
    object["properties"].push_back(
        {{"name", property.name}, {"kind", name_of(property.kind)}, {"meaning", property.meaning}});
  }
  for (const BugInfo& bug : declared.bugs) {
    object["bugs"].push_back({{"name", bug.name}, {"meaning", bug.meaning}});
  }
  return line_of(object);
}

}  // namespace tsafe::cli
