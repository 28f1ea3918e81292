#include "cli/command_line.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <optional>

#include "cli/history_commands.h"
#include "cli/json_report.h"
#include "cli/model_commands.h"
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

// It is a program of its own, so that no other command waits for libpq to load.
[[noreturn]] void run_recorder(std::vector<std::string> arguments) {
  const std::string program =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("tsafe-record");
  arguments.insert(arguments.begin(), program);
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  execv(program.c_str(), pointers.data());
  throw InputError(program + " is missing; install libpq-dev and build again");
}

struct Session {
  const Request& request;
  const Catalogue& catalogue;
  std::ostream& out;
  std::ostream& err;
  Palette palette{&out == &std::cout && isatty(STDOUT_FILENO) != 0 && colour_wanted()};
  Progress progress;

  int operator()(const ShowText& show) const {
    out << show.text;
    return 0;
  }

  int operator()(const ListModels& list) const {
    if (!list.model && !request.output.json) return (*this)(ShowText{text_of(catalogue.models)});
    for (const ModelType& model : list.model ? std::vector{*list.model} : catalogue.models) {
      const Instance defaults({model});
      const Declarations& declared = defaults.declarations();
      out << (request.output.json ? json_of(model, declared) : text_of(model, declared));
    }
    return 0;
  }

  int operator()(const RecordSystem& record) const { run_recorder(record.arguments); }

  template <class Command>
  requires requires(Command command, Context context) { run(command, context); }
  int operator()(const Command& command) {
    return report([&] { return run(command, context(Budget(request.limits))); });
  }

  // One bad file does not stop the others. The worst outcome wins, in the order 2, 1, 3, 0.
  int operator()(const CheckHistories& command) {
    const Budget whole(request.limits);
    std::set<int> codes;
    for (const std::string& file : command.files) {
      try {
        codes.insert(
            report([&] { return run(command, file, context(Budget(whole.narrowed({})))); }));
      } catch (const InputError& error) {
        if (request.output.json && command.files.size() > 1)
          out << json_of(file, "error", error.what());
        err << "tsafe: " << error.what() << "\n";
        codes.insert(kBadInput);
      }
    }
    return codes.contains(kBadInput) ? kBadInput : codes.contains(1) ? 1 : *codes.rbegin();
  }

  // The suite's own time limit covers all its cases together.
  int operator()(const RunSuite& suite) {
    const std::vector<Case> cases = read_suite(suite.path, catalogue);
    const Budget whole(request.limits);
    std::vector<Ending> outcomes;
    bool surprised = false;
    for (const Case& run : cases) {
      const Limits limits = whole.narrowed(run.request.limits);
      outcomes.push_back(watched([&] { return outcome_of(run, limits); }));
      surprised |= !run.expects(outcomes.back());
      if (request.output.json) out << json_of(run, outcomes.back()) << std::flush;
      if (*request.limits.interrupt) break;
    }
    if (!request.output.json) out << text_of(cases, outcomes, request.output, palette);
    return surprised || outcomes.size() < cases.size() ? 1 : 0;
  }

  Context context(const Budget& budget) {
    return {catalogue, request.output, palette, budget, progress, out};
  }

  int report(const std::function<Ending()>& job) {
    const Ending outcome = watched(job);
    out << outcome.report << std::flush;
    return exit_code(outcome.verdict);
  }

  Ending outcome_of(const Case& one, const Limits& limits) {
    const Budget budget(limits);
    const auto& command = one.request.command;
    if (const auto* const check = std::get_if<CheckHistories>(&command))
      return run(*check, check->files[0], context(budget));
    if (const auto* const sample = std::get_if<SimulateModel>(&command))
      return run(*sample, context(budget));
    return run(std::get<ExploreModel>(command), context(budget));
  }

  Ending watched(const std::function<Ending()>& job) {
    std::optional<Watcher> watcher;
    if (!request.output.quiet) {
      watcher.emplace(progress, err, &err == &std::cerr && isatty(STDERR_FILENO) != 0);
    }
    return job();
  }
};

}  // namespace

int run(const std::vector<std::string>& arguments, const Catalogue& catalogue, std::ostream& out,
        std::ostream& err) {
  try {
    Request request = parse(arguments, catalogue);
    request.limits.interrupt = &catch_interrupts();
    const int code = std::visit(Session{request, catalogue, out, err}, request.command);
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
