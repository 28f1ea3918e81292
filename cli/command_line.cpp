#include "cli/command_line.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <optional>

#include "cli/history_commands.h"
#include "cli/html_report.h"
#include "cli/json_report.h"
#include "cli/junit_report.h"
#include "cli/model_commands.h"
#include "cli/output_file.h"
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
  return isatty(STDOUT_FILENO) != 0 && (no_colour == nullptr || *no_colour == 0);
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

std::string message_of(const std::exception& error) {
  return (dynamic_cast<const ModelError*>(&error) != nullptr ? "the model is faulty: " : "") +
         std::string(error.what());
}

// A command that has one ending.
Ending ending_of(const Request& request, const Context& context) {
  return std::visit(
      [&]<class Command>(const Command& command) -> Ending {
        if constexpr (std::is_same_v<Command, CheckHistories>) {
          if (command.files.size() == 1) return run(command, command.files[0], context);
        } else if constexpr (requires { run(command, context); }) {
          return run(command, context);
        }
        throw InputError("this is not something to run");
      },
      request.command);
}

// If one cannot be written, the other still must be: an old one could be taken for this run's.
void write_reports(const Output& output, const std::vector<Ending>& endings, std::ostream& out) {
  std::exception_ptr failure;
  for (const auto& report : {std::pair(output.html, &write_html), {output.junit, &write_junit}}) {
    try {
      if (!report.first.empty())
        write_to(report.first, out, [&](std::ostream& to) { report.second(endings, to); });
    } catch (const InputError&) {
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

// Rank 0 hears of every error, and alone reports and gives the exit code.
int assist(const Request& request) {
  if (const auto* const command = std::get_if<ExploreModel>(&request.command)) {
    Progress progress;
    explore(command->blueprint, command->options, Budget(request.limits), progress);
  }
  return 0;
}

class Session {
 public:
  Session(const Request& request, const Catalogue& catalogue, std::ostream& out, std::ostream& err)
      : request_(request),
        catalogue_(catalogue),
        out_(out),
        err_(err),
        output_(request.output),
        palette_{output_.colour} {}

  // Reports are written after an error too, so that an old one cannot be taken for this run's.
  int run() {
    refuse_losses(request_.files());
    const int code = attempt(catalogue_.program, [&] {
      return std::visit([this](const auto& command) { return this->handle(command); },
                        request_.command);
    });
    write_reports(output_, endings_, out_);
    return code;
  }

 private:
  int handle(const ShowText& show) {
    out_ << show.text;
    return 0;
  }

  int handle(const ListModels& list) {
    if (!list.model && !output_.json) return handle(ShowText{text_of(catalogue_)});
    for (const ModelType& model : list.model ? std::vector{*list.model} : catalogue_.models) {
      const Instance defaults({model});
      const Declarations& declared = defaults.declarations();
      out_ << (output_.json ? json_of(model, declared) : text_of(model, declared));
    }
    return 0;
  }

  static int handle(const RecordSystem& record) { run_recorder(record.arguments); }

  int handle(const auto& /*command*/) {
    return report(watched(request_.limits,
                          [&](const Context& context) { return ending_of(request_, context); }));
  }

  // One bad file does not stop the others. The worst outcome wins, in the order 2, 1, 3, 0.
  int handle(const CheckHistories& command) {
    const Budget whole(request_.limits);
    output_.results = command.files.size();
    std::set<int> codes;
    for (const std::string& file : command.files) {
      const int code = attempt(file, [&] {
        return report(watched(whole.narrowed({}), [&](const Context& context) {
          return cli::run(command, file, context);
        }));
      });
      if (code == kBadInput && output_.json && command.files.size() > 1)
        out_ << json_of(file, "error", endings_.back().report);
      codes.insert(code);
    }
    return codes.contains(kBadInput) ? kBadInput : codes.contains(1) ? 1 : *codes.rbegin();
  }

  // The suite's own time limit covers all its cases together.
  int handle(const RunSuite& suite) {
    const std::vector<Case> cases = read_suite(suite.path, catalogue_);
    const Budget whole(request_.limits);
    output_.results = cases.size();
    std::vector<Ending> endings;
    bool surprised = false;
    for (const Case& one : cases) {
      if (*request_.limits.interrupt) {
        keep_undecided(suite.path, one.name, "the suite was interrupted");
        continue;
      }
      const Ending& ending = endings.emplace_back(
          watched(whole.narrowed(one.request.limits),
                  [&](const Context& context) { return ending_of(one.request, context); }));
      surprised |= !one.expects(ending);
      if (output_.json) out_ << json_of(one, ending) << std::flush;
      const Verdict verdict = one.expects(ending)                  ? Verdict::Ok
                              : ending.verdict == Verdict::Unknown ? Verdict::Unknown
                                                                   : Verdict::Violation;
      endings_.push_back(
          {.seconds = ending.seconds,
           .title = suite.path,
           .tests = {{one.name, status_for(verdict),
                      fmt::format("expected: {}; outcome: {}", one.expectation(), ending.name()),
                      Palette::plain(ending.report)}},
           .page = output_.html.empty() ? "" : page_of(one, ending)});
    }
    if (!output_.json) out_ << palette_.finish(text_of(cases, endings, output_, palette_));
    return surprised || endings.size() < cases.size() ? 1 : 0;
  }

  int attempt(const std::string& title, const std::function<int()>& job) {
    try {
      return job();
    } catch (const std::exception& error) {
      err_ << printable(fmt::format("{}: {}\n", catalogue_.program, message_of(error)));
      keep_undecided(title, "input", message_of(error));
      return kBadInput;
    }
  }

  void keep_undecided(const std::string& title, const std::string& name,
                      const std::string& message) {
    endings_.push_back({.report = message,
                        .title = title,
                        .tests = {{name, TestCase::Status::Error, message}},
                        .page = page_of(title, "error", message)});
  }

  int report(Ending ending) {
    out_ << (output_.json ? ending.report : palette_.finish(ending.report)) << std::flush;
    const auto is_error = [](const TestCase& test) {
      return test.status == TestCase::Status::Error;
    };
    if (ending.verdict == Verdict::Unknown && !any(ending.tests, is_error))
      ending.tests.push_back(
          {"verdict", TestCase::Status::Error, "unknown", Palette::plain(ending.report)});
    return exit_code(endings_.emplace_back(std::move(ending)).verdict);
  }

  Ending watched(const Limits& limits, const std::function<Ending(const Context&)>& job) {
    std::optional<Watcher> watcher;
    if (!output_.quiet)
      watcher.emplace(progress_, err_, &err_ == &std::cerr && isatty(STDERR_FILENO) != 0);
    return job({catalogue_, output_, palette_, Budget(limits), progress_, out_});
  }

  const Request& request_;
  const Catalogue& catalogue_;
  std::ostream& out_;
  std::ostream& err_;
  Output output_;
  Palette palette_;
  Progress progress_;
  std::vector<Ending> endings_;  // For --html and --junit.
};

}  // namespace

int run(const std::vector<std::string>& arguments, const Catalogue& catalogue, std::ostream& out,
        std::ostream& err) {
  std::unique_ptr<Transport> transport;
  try {
    if (any(arguments, [](const std::string& word) { return word.starts_with("--distributed"); }))
      transport = join_mpi();
    Request request;
    Ranks(transport.get()).together([&] { request = parse(arguments, catalogue); });
    request.limits.interrupt = &catch_interrupts();
    // mpirun gives each rank a terminal, wherever the output goes.
    request.output.colour = &out == &std::cout && !transport && colour_wanted();
    if (auto* const explore = std::get_if<ExploreModel>(&request.command))
      explore->options.transport = transport.get();
    if (transport && transport->rank() != 0) return assist(request);
    const int code = Session(request, catalogue, out, err).run();
    if (!out.flush()) throw InputError("cannot write to standard output");
    if (code != 0 || !*request.limits.interrupt) return code;
    err << catalogue.program << ": interrupted\n";
    return exit_code(Verdict::Unknown);
  } catch (const std::exception& error) {
    if (transport && transport->rank() != 0) return 0;
    err << printable(fmt::format("{}: {}\n", catalogue.program, message_of(error)));
    return kBadInput;
  }
}

int run(int argc, char** argv, Catalogue catalogue) {
  catalogue.program = std::filesystem::path(argv[0]).filename();
  return run({argv + 1, argv + argc}, catalogue, std::cout, std::cerr);
}

Ending ending_of(const std::vector<std::string>& arguments, const Catalogue& catalogue) {
  try {
    const Request request = parse(arguments, catalogue);
    refuse_losses(request.files());
    Progress progress;
    Ending ending = ending_of(
        request, {catalogue, request.output, {}, Budget(request.limits), progress, std::cout});
    write_reports(request.output, {ending}, std::cout);
    ending.report = printable(ending.report);
    return ending;
  } catch (const std::exception& error) {
    return {.report = printable(message_of(error))};
  }
}

}  // namespace tsafe::cli
