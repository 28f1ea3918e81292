#include "traces/postgres/session.h"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "traces/postgres/client.h"

namespace tsafe::postgres {
namespace {

using namespace std::chrono_literals;

constexpr int kCleanUpTries = 20;

void run_command(const Pause& pause, std::size_t server) {
  std::array<std::string, 5> words{"/bin/sh", "-c", pause.command, "sh",
                                   std::to_string(server + 1)};
  const std::array<char*, 6> arguments{words[0].data(), words[1].data(), words[2].data(),
                                       words[3].data(), words[4].data(), nullptr};
  pid_t child = 0;
  int status = -1;
  if (posix_spawn(&child, arguments[0], nullptr, nullptr, arguments.data(), environ) == 0)
    waitpid(child, &status, 0);
  if (status != 0) throw InputError(fmt::format("the command of --pause {} failed", pause.name));
}

void require_suitable_servers(const Options& options) {
  for (std::size_t at = 0; at < options.dsns.size(); ++at) {
    Connection server(options, at);
    server.open();
    // One more for the client that reads during a pause.
    if (options.two_phase &&
        std::stoi(server.run("SHOW max_prepared_transactions").at(0)) <= options.clients) {
      throw InputError(fmt::format(
          "{}: two-phase commit needs max_prepared_transactions above {}, the number of clients",
          server.name(), options.clients));
    }
  }
}

// A server may go down again meanwhile, or not yet have noticed that a client is gone.
std::size_t clean_up(const Options& options, DecisionLog& decisions, Coordinator& coordinator) {
  std::size_t recovered = 0;
  std::string trouble;
  for (std::size_t at = 0; at < options.dsns.size(); ++at) {
    Connection server(options, at);
    for (int tries = 1;; ++tries) {
      bool reached = false;
      try {
        server.await(true);
        const std::string table = Workload(options, decisions.prefix()).table(at);
        if (decisions.has_table(at) &&
            server.run(fmt::format("SELECT to_regclass('{}')", table)).at(0).empty())
          throw InputError(
              server.name() +
              " does not have the run's table; give the same --dsn options, in the same order");
        reached = true;
        recovered += coordinator.recover(server);
        // A full disk must not keep the table from going.
        try {
          decisions.note_table(at, false);
        } catch (const std::system_error&) {
        }
        server.run("DROP TABLE IF EXISTS " + table);
        break;
      } catch (const InputError& error) {
        if (reached && tries < kCleanUpTries) continue;
        trouble = error.what();
        break;
      }
    }
  }
  if (!trouble.empty()) {
    throw InputError(
        fmt::format("{}\nThe tables or prepared transactions named {}* may be left. When the "
                    "server is back, repeat the command with --recover",
                    trouble, decisions.prefix()));
  }
  decisions.remove();
  return recovered;
}

class Session {
 public:
  Session(const Options& options, DecisionLog& decisions, Coordinator& coordinator)
      : options_(options),
        workload_(options, decisions.prefix()),
        decisions_(decisions),
        coordinator_(coordinator),
        recorder_(options.history),
        shared_{options, workload_, coordinator, recorder_,
                [this](auto... at) { guarded([&] { reach(at...); }); }},
        pauses_(options.pauses),
        extra_(options.transactions) {}

  Summary run() {
    for (std::size_t at = 0; at < options_.dsns.size(); ++at) {
      Connection server(options_, at);
      server.open();
      server.run(workload_.creation(at));
      decisions_.note_table(at, true);
      server.run(workload_.filling(at));
    }
    {
      std::vector<std::jthread> recoverers;
      for (std::size_t at = 0; options_.two_phase && at < options_.dsns.size(); ++at)
        recoverers.emplace_back([this, at](const std::stop_token& stop) {
          guarded([&] { keep_recovering(at, stop); });
        });
      std::vector<std::jthread> clients;
      clients.reserve(options_.clients);
      for (int i = 0; i < options_.clients; ++i)
        clients.emplace_back([this] { guarded([&] { serve(); }); });
      for (std::jthread& client : clients) client.join();
    }
    guarded([&] { read_everything(); });
    if (failure_) std::rethrow_exception(failure_);
    if (!pauses_.empty() && !*options_.interrupt)
      throw InputError(
          fmt::format("no transaction came to --pause {}; run more of them", pauses_[0].name));
    return summary_;
  }

 private:
  [[nodiscard]] bool ending() const { return *options_.interrupt || failed_; }

  void guarded(const std::function<void()>& work) {
    try {
      work();
    } catch (const std::exception&) {
      if (!*options_.interrupt && !failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  void count(Outcome outcome) {
    const std::scoped_lock lock(mutex_);
    ++summary_.outcomes[static_cast<int>(outcome)];
  }

  void recover_on(Connection& server) {
    const std::size_t finished = coordinator_.recover(server);
    const std::scoped_lock lock(mutex_);
    summary_.recovered += finished;
  }

  void serve() {
    Client client(shared_);
    for (std::int64_t number = 0; !ending() && (number = ++drawn_) <= options_.transactions;)
      count(client.run(number, workload_.draw(number)));
  }

  void keep_recovering(std::size_t at, const std::stop_token& stop) {
    for (Connection server(options_, at); !stop.stop_requested();
         std::this_thread::sleep_for(50ms)) {
      try {
        server.open();
        recover_on(server);
      } catch (const Lost&) {
        // The clients notice if it stays away.
      }
    }
  }

  // So that no write goes unseen.
  void read_everything() {
    for (std::size_t at = 0; at < options_.dsns.size() && !ending(); ++at) {
      Connection server(options_, at);
      server.await();
      recover_on(server);
    }
    Client client(shared_);
    for (const Steps& steps : workload_.final_reads()) {
      if (!ending()) count(client.run(++extra_, steps));
    }
  }

  // One pause at a time.
  void reach(Point point, std::int64_t number, const Steps& steps, std::size_t server) {
    const std::unique_lock lock(pausing_, std::try_to_lock);
    if (!lock) return;
    const auto due = std::find_if(pauses_.begin(), pauses_.end(), [&](const Pause& pause) {
      return pause.point == point && pause.from <= number;
    });
    if (due == pauses_.end()) return;
    const Pause pause = *due;
    pauses_.erase(due);
    recorder_.fault("pause", fmt::format(R"({{"at":{},"transaction":{},"server":{}}})",
                                         json_quoted(pause.name), number, server + 1));
    if (!pause.command.empty()) run_command(pause, server);
    try {
      count(Client(shared_).run(++extra_, workload_.probe(steps), false));
    } catch (const Lost&) {
      // The command has left a server down.
    }
  }

  const Options& options_;
  Workload workload_;
  DecisionLog& decisions_;
  Coordinator& coordinator_;
  Recorder recorder_;
  Client::Shared shared_;
  std::mutex pausing_;
  std::vector<Pause> pauses_;
  std::atomic<std::int64_t> drawn_ = 0;
  std::atomic<std::int64_t> extra_;  // Numbers the reads that are not drawn.
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
  std::mutex mutex_;
  Summary summary_;
};

}  // namespace

Summary record(const Options& options) {
  require_suitable_servers(options);
  DecisionLog decisions(options.decisions, DecisionLog::Mode::Create, options.dsns.size());
  // With no event log, since that may be what has failed.
  Coordinator cleaner(options, decisions, false);
  Summary summary;
  try {
    Coordinator coordinator(options, decisions, !options.events.empty());
    summary = Session(options, decisions, coordinator).run();
  } catch (const std::exception&) {
    clean_up(options, decisions, cleaner);
    throw;
  }
  summary.recovered += clean_up(options, decisions, cleaner);
  return summary;
}

Summary recover(const Options& options) {
  DecisionLog decisions(options.decisions, DecisionLog::Mode::Recover, options.dsns.size());
  Coordinator coordinator(options, decisions, false);
  return {.recovered = clean_up(options, decisions, coordinator)};
}

}  // namespace tsafe::postgres
