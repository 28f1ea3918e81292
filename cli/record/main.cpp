// `tsafe record postgres`. tsafe hands its arguments to this program.
#include <CLI/CLI.hpp>
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <csignal>
#include <filesystem>
#include <iostream>
#include <map>
#include <set>

#include "traces/input_error.h"
#include "traces/postgres/session.h"

namespace tsafe::postgres {
namespace {

std::atomic<bool> interrupted = false;

Pause pause_from(const std::string& text, bool two_phase) {
  const std::map<std::string, Point> points{{"prepared", Point::Prepared},
                                            {"decided", Point::Decided},
                                            {"half-committed", Point::HalfCommitted}};
  std::vector<std::string> parts = absl::StrSplit(text, absl::MaxSplits(':', 2));
  parts.resize(3);
  std::int64_t from = 0;
  if (!points.contains(parts[0]) || !absl::SimpleAtoi(parts[1], &from))
    throw InputError(
        "--pause takes POINT:N or POINT:N:COMMAND, where POINT is prepared, decided or "
        "half-committed");
  if (!two_phase && points.at(parts[0]) != Point::HalfCommitted)
    throw InputError("one-phase commit can pause only when half-committed");
  return {points.at(parts[0]), from, parts[2], fmt::format("{}:{}", parts[0], from)};
}

struct Request {
  Options options;
  std::vector<std::string> pauses;
  bool recover = false;
  bool quiet = false;
};

void add_options(CLI::App& app, Request& request) {
  Options& options = request.options;
  const auto add_choice = [&](const char* name, const char* help,
                              const std::vector<std::string>& words,
                              const std::function<void(const std::string&)>& take) {
    app.add_option_function<std::string>(
           name, [=](const std::string& word) { require_known(name, word, words), take(word); },
           fmt::format("{}: {} (the default), or {}", help, words[0],
                       fmt::join(words.begin() + 1, words.end(), ", ")))
        ->type_name("NAME");
  };
  app.add_option("--dsn", options.dsns, "A server, as libpq names one; repeat it for each")
      ->required()
      ->allow_extra_args(false)
      ->type_name("DSN");
  app.add_option("-o,--history-out", options.history, "Where to write the clients' history")
      ->required()
      ->type_name("FILE");
  app.add_option(
         "--events-out", options.events,
         "The coordinator's event log, for replay; by default, the history's name with .events")
      ->type_name("FILE");
  app.add_option("--decision-log", options.decisions,
                 "Kept until all is cleaned up; by default, the history's name with .decisions")
      ->type_name("FILE");
  add_choice("--workload", "What to run", {"list-append", "bank"},
             [&](const std::string& word) { options.bank = word == "bank"; });
  add_choice("--commit", "How to commit", {"two-phase", "one-phase"},
             [&](const std::string& word) { options.two_phase = word == "two-phase"; });
  add_choice("--reads", "How to read", {"locking", "plain"},
             [&](const std::string& word) { options.locking_reads = word == "locking"; });
  add_choice("--isolation", "On each server", {"read-committed", "repeatable-read", "serializable"},
             [&](const std::string& word) {
               options.isolation = absl::AsciiStrToUpper(absl::StrReplaceAll(word, {{"-", " "}}));
             });
  app.add_option("--transactions", options.transactions, "How many")
      ->check(CLI::Range(1, 100'000'000))
      ->capture_default_str();
  app.add_option("--clients", options.clients, "How many run at once")
      ->check(CLI::Range(1, 256))
      ->capture_default_str();
  app.add_option("--keys", options.keys, "In use at a time; or accounts")
      ->check(CLI::Range(2, 10'000))
      ->capture_default_str();
  app.add_option("--seed", options.seed, "Of the transactions' steps")->capture_default_str();
  app.add_option("--patience", options.patience, "Seconds that a server may be silent or down")
      ->check(CLI::Range(1, 86'400))
      ->capture_default_str();
  app.add_option("--pause", request.pauses,
                 "Stop a commit at prepared, decided or half-committed; run the command with a "
                 "server's number as $1; and read its keys")
      ->allow_extra_args(false)
      ->type_name("POINT:N[:COMMAND]");
  app.add_flag("--recover", request.recover, "Only clean up after a run that could not");
  app.add_flag("--quiet", request.quiet, "Print nothing");
  app.footer("Example: tsafe record postgres --dsn 'host=a' --dsn 'host=b' -o history.jsonl");
}

int run(int argc, char** argv) {
  Request request;
  Options& options = request.options;
  CLI::App app("Records the history of a real system", "tsafe record");
  CLI::App& postgres = *app.require_subcommand(1)->add_subcommand(
      "postgres", "Run transactions across PostgreSQL servers");
  add_options(postgres, request);
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    std::cout << postgres.help("tsafe record");
    return 0;
  } catch (const CLI::ExtrasError&) {
    // They may be the rest of a DSN.
    throw InputError(
        "there are arguments that it does not know. Quote a --dsn that has spaces, and see `tsafe "
        "record --help`");
  } catch (const CLI::ParseError& error) {
    throw InputError(postgres ? fmt::format("{}; see `tsafe record --help`", error.what())
                              : "name a system: tsafe record postgres");
  }
  if (options.history == "-") throw InputError("the history needs a file");
  if (options.events.empty()) options.events = options.history + ".events";
  if (options.decisions.empty()) options.decisions = options.history + ".decisions";
  const auto place = [](const std::string& path) {
    return std::filesystem::absolute(path).lexically_normal();
  };
  if (std::set{place(options.history), place(options.events), place(options.decisions)}.size() < 3)
    throw InputError("the history, the event log and the decision log need a file each");
  if (options.dsns.size() > 32) throw InputError("at most 32 servers can take part");
  for (const std::string& pause : request.pauses)
    options.pauses.push_back(pause_from(pause, options.two_phase));

  options.interrupt = &interrupted;
  std::signal(SIGPIPE, [](int) {});
  for (const int signal : {SIGINT, SIGTERM, SIGHUP})
    std::signal(signal, [](int) { interrupted = true; });
  const auto [outcomes, recovered] = request.recover ? recover(options) : record(options);
  if (!request.quiet) {
    std::cout << (request.recover
                      ? "cleaned up"
                      : fmt::format("{}: {} ok, {} failed, {} of unknown outcome", options.history,
                                    outcomes[0], outcomes[1], outcomes[2]))
              << fmt::format("; prepared transactions finished by recovery: {}{}\n", recovered,
                             interrupted ? "; interrupted" : "");
  }
  return interrupted ? 3 : 0;
}

}  // namespace
}  // namespace tsafe::postgres

int main(int argc, char** argv) {
  try {
    return tsafe::postgres::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "tsafe: " << error.what() << "\n";
    return 2;
  }
}
