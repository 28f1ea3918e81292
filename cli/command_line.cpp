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

  int operator()(const ExploreModel& command) const {
    const Exploration result = watched(command);
    out << (request.output.json ? json_of(result) : text_of(result, request.output, palette));
    return exit_code(result.verdict);
  }

  [[nodiscard]] Exploration watched(const ExploreModel& command) const {
    Limits limits = request.limits;
    limits.interrupt = &catch_interrupts();
    Progress progress;
    std::optional<Watcher> watcher;
    if (!request.output.quiet) {
      watcher.emplace(progress, err, &err == &std::cerr && isatty(STDERR_FILENO) != 0);
    }
    return explore(command.blueprint, command.options, Budget(limits), progress);
  }
};

}  // namespace

int run(const std::vector<std::string>& arguments, const std::vector<ModelType>& models,
        std::ostream& out, std::ostream& err) {
  try {
    const Request request = parse(arguments, models);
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
