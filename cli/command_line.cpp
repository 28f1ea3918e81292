#include "cli/command_line.h"

#include <unistd.h>

#include <cstdlib>
#include <iostream>
#include <optional>

#include "cli/json_report.h"
#include "cli/request.h"
#include "cli/text_report.h"
#include "cli/watcher.h"

namespace tsafe::cli {
namespace {

constexpr int kBadInput = 2;

int exit_code(Verdict verdict) {
  return verdict == Verdict::Ok ? 0 : verdict == Verdict::Violation ? 1 : 3;
}

bool colour_wanted() {
  const char* const no_colour = std::getenv("NO_COLOR");
  return no_colour == nullptr || *no_colour == 0;
}

struct Session {
  const Request& request;
  const std::vector<ModelType>& models;
  std::ostream& out;
  std::ostream& err;
  Palette palette{&out == &std::cout && isatty(STDOUT_FILENO) != 0 && colour_wanted()};
  Progress progress;

  int operator()(const ShowText& show) const {
    out << show.text;
    return 0;
  }

  int operator()(const ListModels& list) const {
    if (!list.model && !request.output.json) return (*this)(ShowText{text_of(models)});
    for (const ModelType& model : list.model ? std::vector{*list.model} : models) {
      const Instance defaults({model});
      const Declarations& declared = defaults.declarations();
      out << (request.output.json ? json_of(model, declared) : text_of(model, declared));
    }
    return 0;
  }

  int operator()(const ExploreModel& command) {
    const Outcome outcome = watched([&] { return outcome_of(command, request.limits); });
    out << outcome.report;
    return exit_code(outcome.verdict);
  }

  // The suite's own time limit covers all its cases together.
  int operator()(const RunSuite& suite) {
    const std::vector<Case> cases = read_suite(suite.path, models);
    const Budget whole(request.limits);
    std::vector<Outcome> outcomes;
    bool surprised = false;
    for (const Case& run : cases) {
      const Limits limits = whole.narrowed(run.request.limits);
      outcomes.push_back(
          watched([&] { return outcome_of(std::get<ExploreModel>(run.request.command), limits); }));
      surprised |= !run.expects(outcomes.back());
      if (request.output.json) out << json_of(run, outcomes.back()) << std::flush;
      if (*request.limits.interrupt) break;
    }
    if (!request.output.json) out << text_of(cases, outcomes, request.output, palette);
    return surprised || outcomes.size() < cases.size() ? 1 : 0;
  }

  template <class Job>
  Outcome watched(const Job& job) {
    std::optional<Watcher> watcher;
    if (!request.output.quiet) {
      watcher.emplace(progress, err, &err == &std::cerr && isatty(STDERR_FILENO) != 0);
    }
    return job();
  }

  Outcome outcome_of(const ExploreModel& command, const Limits& limits) {
    const Exploration result =
        explore(command.blueprint, command.options, Budget(limits), progress);
    Outcome outcome{.verdict = result.verdict, .seconds = result.seconds};
    for (const PropertyResult& property : result.properties) {
      if (property.verdict == Verdict::Violation) outcome.violated.insert(property.name);
      if (property.skipped) outcome.caveat = "safety only";
    }
    if (!result.bound.empty()) outcome.caveat = "bounded";
    outcome.report =
        request.output.json ? json_of(result) : text_of(result, request.output, palette);
    return outcome;
  }
};

}  // namespace

int run(const std::vector<std::string>& arguments, const std::vector<ModelType>& models,
        std::ostream& out, std::ostream& err) {
  try {
    Request request = parse(arguments, models);
    request.limits.interrupt = &catch_interrupts();
    const int code = std::visit(Session{request, models, out, err}, request.command);
    if (!out.flush()) throw InputError("cannot write to standard output");
    return code;
  } catch (const ModelError& error) {
    err << "tsafe: the model is faulty: " << error.what() << "\n";
  } catch (const std::exception& error) {
    err << "tsafe: " << error.what() << "\n";
  }
  return kBadInput;
}

}  // namespace tsafe::cli
