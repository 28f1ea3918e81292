#include "cli/json_report.h"

#include <nlohmann/json.hpp>

namespace tsafe::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string line_of(const Json& object) {
  return object.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json object_of(const TraceStep& step) {
  Json object{{"actor", step.actor}, {"action", step.action}, {"text", step.text}};
  if (step.time) object["time"] = *step.time;
  Json& changes = object["changes"] = Json::array();
  for (const auto& [variable, before, after] : step.changes) {
    changes.push_back({{"variable", variable}, {"before", before}, {"after", after}});
  }
  return object;
}

Json object_of(const PropertyResult& property) {
  Json object{{"name", property.name},
              {"kind", name_of(property.kind)},
              {"verdict", name_of(property.verdict)}};
  if (property.skipped) object["skipped"] = true;
  if (!property.reason.empty()) object["reason"] = property.reason;
  if (property.depth) object["depth"] = *property.depth;
  if (property.trace) {
    object["explanation"] = property.trace->explanation;
    if (property.trace->loop_start) object["loop_start"] = *property.trace->loop_start;
    Json& steps = object["trace"] = Json::array();
    for (const TraceStep& step : property.trace->steps) steps.push_back(object_of(step));
  }
  return object;
}

Json object_of(const Exploration& result) {
  Json object{{"verdict", name_of(result.verdict)},
              {"model", result.model},
              {"options", Json::object()},
              {"bugs", result.bugs},
              {"states", result.states},
              {"transitions", result.transitions},
              {"depth", result.depth},
              {"exhaustive", result.exhaustive()},
              {"symmetry", result.symmetry},
              {"seconds", result.seconds},
              {"properties", Json::array()},
              {"actions", result.firings}};
  for (const OptionInfo& option : result.options) object["options"][option.name] = option.value;
  for (const PropertyResult& property : result.properties) {
    object["properties"].push_back(object_of(property));
  }
  if (result.liveness_states != 0) object["liveness_states"] = result.liveness_states;
  if (result.stop) object["stopped_by"] = name_of(*result.stop);
  if (!result.bound.empty()) object["bound"] = result.bound;
  return object;
}

}  // namespace

std::string json_of(const Exploration& result) { return line_of(object_of(result)); }

std::string json_of(const Case& run, const Outcome& outcome) {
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
