#include "cli/html_report.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "cli/excerpt.h"
#include "cli/history_report.h"
#include "cli/json_values.h"
#include "cli/text_report.h"

namespace tsafe::cli {
namespace {

constexpr std::string_view kPage =
#include "page.inc"
    ;
constexpr std::string_view kPlaceholder = "%RESULTS%";
constexpr std::size_t kMostOperations = 6000;
constexpr std::size_t kMostLinks = 100;

// The verdict line, without what the title says already.
std::string after(const std::string& start, const std::string& line) {
  const std::size_t begin = line.starts_with(start + ": ") ? start.size() + 2 : 0;
  return line.substr(begin, line.find_last_not_of('\n') + 1 - begin);
}

template <class Result>
Json page_of_properties(const Result& result, const std::string& verdict) {
  Json page{{"verdict", verdict},
            {"title", result.model},
            {"summary", after(verdict, text_of(result, {.quiet = true}, {}))},
            {"about", command_of(result)},
            {"runs", Json::array()},
            {"checks", Json::array()}};
  for (const PropertyResult& property : result.properties) {
    page["checks"].push_back(
        {{"name", property.name},
         {"verdict", is_moot(property, result.verdict) ? "skipped" : name_of(property.verdict)},
         {"status", status_of(property)},
         {"note", property.meaning}});
    if (!property.trace) continue;
    Json run{{"name", property.name},
             {"violated", true},
             {"title", fmt::format("{} is violated{}", property.name, length_of(*property.trace))}};
    add_trace(run, *property.trace);
    page["runs"].push_back(run);
  }
  return page;
}

Json object_of(const Anomaly& anomaly, const Excerpt& timeline, std::size_t number) {
  Json object{{"name", anomaly.breaks == kLinearizability ? title_of(anomaly) : anomaly.type},
              {"title", title_of(anomaly)},
              {"explanation", anomaly.explanation},
              {"hints", anomaly.hints},
              {"related", timeline.related[number]},
              {"operations", Json::array()},
              {"cycle", Json::array()}};
  for (const auto& [place, index] : timeline.involved[number]) {
    object["operations"].push_back(
        {{"index", index},
         {"culprit", anomaly.operations[place] == anomaly.culprit},
         {"words", anomaly.numbered ? fmt::format("T{}: {}", place + 1, anomaly.words[place])
                                    : anomaly.words[place]}});
  }
  for (const Link& link :
       std::span(anomaly.cycle).first(std::min(anomaly.cycle.size(), kMostLinks)))
    object["cycle"].push_back({{"from", link.from},
                               {"relation", link.relation},
                               {"key", link.key.absent() ? "" : link.key.brief()}});
  return object;
}

Json timeline_of(const Subject& subject, const Judgement& judgement, std::size_t most) {
  const History& history = subject.history;
  const Excerpt timeline(subject, judgement.anomalies, most);
  Json object{{"clock", subject.clock.order != Order::Session},
              {"operations", Json::array()},
              {"faults", Json::array()},
              {"anomalies", Json::array()}};
  for (const auto& [operation, call, ret] : timeline.operations) {
    const Value process = history.processes[operation->process];
    const Value value = operation->output.is_null() ? operation->input : operation->output;
    Json one{{"process", process.brief()},
             {"call", call},
             {"ret", ret},
             {"type", name_of(operation->outcome)},
             {"lines", {operation->call.line, std::max(operation->call.line, operation->ret.line)}},
             {"words",
              fmt::format("{}{} {}", operation->key.is_null() ? "" : operation->key.brief() + ": ",
                          history.function_of(*operation).substr(0, 30),
                          value.absent() ? "" : value.brief())}};
    if (!operation->call.time.absent())
      one["time"] = fmt::format("{}–{}", operation->call.time.json(),
                                operation->ret.time.absent() ? "" : operation->ret.time.json());
    object["operations"].push_back(std::move(one));
  }
  for (const auto& [fault, at] : timeline.faults)
    object["faults"].push_back({{"at", at}, {"line", fault->at.line}, {"words", words_of(*fault)}});
  for (std::size_t i = 0; i < judgement.anomalies.size(); ++i)
    object["anomalies"].push_back(object_of(judgement.anomalies[i], timeline, i));
  object["extent"] =
      timeline.operations.size() == history.operations.size()
          ? ""
          : fmt::format("This page holds {} of the {}: {}.", grouped(timeline.operations.size()),
                        counted(history.operations.size(), "operation"),
                        judgement.anomalies.empty() ? "the first"
                                                    : "those near the violation, or on its keys");
  return object;
}

}  // namespace

std::string page_of(const Exploration& result) {
  Json page = page_of_properties(result, std::string(name_of(result.verdict)));
  for (const auto& [action, fired] : result.firings)
    page["actions"].push_back(Json::array({action, fired == 0 ? "never fired" : grouped(fired)}));
  return line_of(page);
}

std::string page_of(const Simulation& result) {
  Json page = page_of_properties(result, std::string(sampled_name_of(result.verdict)));
  for (Json& check : page["checks"]) {
    if (result.verdict == Verdict::Ok)
      check.update({{"verdict", page["verdict"]}, {"status", "no violation found"}});
  }
  return line_of(page);
}

std::string page_of(const Replay& replay) {
  const std::string verdict(name_of(replay.verdict()));
  Json page{{"verdict", verdict},
            {"title", replay.path},
            {"summary", after(verdict + ": " + replay.path, text_of(replay, {.quiet = true}, {}))},
            {"runs", Json::array()}};
  for (const auto& [logged, result] : replay.shown) {
    Json run{
        {"name", "run " + logged->name},
        {"violated", result.verdict == Verdict::Violation},
        {"title", result.violated.empty() ? command_of(result) : result.violated + " is violated"}};
    add_trace(run, result.trace, result.logged);
    run["explanation"] = complaint_about(*logged, result);
    page["runs"].push_back(run);
  }
  return line_of(page);
}

std::string page_of(const Subject& subject, const Judgement& judgement, double seconds,
                    std::size_t sharers) {
  const std::string verdict(name_of(judgement.verdict));
  const std::string& name = subject.history.name;
  Json page{{"verdict", verdict},
            {"title", name},
            {"summary", after(verdict + ": " + name,
                              text_of(subject, judgement, seconds, {.quiet = true}, {}))},
            {"about", absl::StrReplaceAll(after(name, heading_of(subject)), {{"\n", ". "}})},
            {"history", timeline_of(subject, judgement, kMostOperations / sharers)},
            {"checks", Json::array()}};
  for (const Check& check : judgement.checks) {
    page["checks"].push_back({{"name", check.name},
                              {"verdict", name_of(check.verdict)},
                              {"note", check.only_timestamps ? "only of the timestamps" : ""}});
  }
  return line_of(page);
}

std::string page_of(const std::string& title, const char* verdict, const std::string& reason) {
  return line_of({{"verdict", verdict}, {"title", title}, {"summary", reason}});
}

// The details of a case that ended as expected would only take room.
std::string page_of(const Case& run, const Ending& ending) {
  Json page = Json::parse(ending.page);
  page.update({{"name", run.name}, {"expectation", run.expects(ending) ? "pass" : "surprise"}});
  page["about"] =
      fmt::format("Line {} expects: {}. Outcome: {}.", run.line, run.expectation(), ending.name());
  if (run.expects(ending)) {
    for (const char* const heavy : {"runs", "history", "actions"}) page.erase(heavy);
  }
  return line_of(page);
}

// With no '<' in it, nothing can end the script element that holds the data.
void write_html(const std::vector<Ending>& endings, std::ostream& out) {
  const std::size_t at = kPage.find(kPlaceholder);
  out << kPage.substr(0, at) << "[";
  for (const Ending& ending : endings)
    out << (&ending == endings.data() ? "" : ",")
        << absl::StrReplaceAll(ending.page, {{"<", "\\u003c"}});
  out << "]" << kPage.substr(at + kPlaceholder.size());
}

}  // namespace tsafe::cli
