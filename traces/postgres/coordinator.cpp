#include "traces/postgres/coordinator.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <system_error>

namespace tsafe::postgres {

Coordinator::Coordinator(const Options& options, DecisionLog& decisions, bool logs_events)
    : options_(options), decisions_(decisions) {
  if (!logs_events) return;
  events_.open(options.events);
  write(
      options.two_phase
          ? R"({"tsafe_trace":1,"model":"2pc","logged":["begin","prepare","commit","abort","learn-commit","learn-abort"]})"
          : R"({"tsafe_trace":1,"model":"1pc","logged":["begin","lock","send-writes","write","acknowledge"]})");
}

void Coordinator::write(const std::string& line) {
  const std::scoped_lock lock(mutex_);
  if (events_.is_open()) events_ << line << std::endl;
  if (!events_) throw std::system_error(errno, std::generic_category(), options_.events);
}

void Coordinator::begin(std::int64_t number, std::size_t participants) {
  write(fmt::format(
      R"({{"run":{},"options":{{"participants":{}}},"actor":"coordinator","action":"begin"}})",
      number, participants));
  const std::scoped_lock lock(mutex_);
  active_.insert(number);
}

void Coordinator::leave(std::int64_t number) {
  const std::scoped_lock lock(mutex_);
  active_.erase(number);
}

void Coordinator::log(Branch branch, const char* action) {
  write(fmt::format(
      R"({{"run":{},"actor":"{}","action":"{}"}})", branch.number,
      branch.participant == 0 ? "coordinator" : fmt::format("participant {}", branch.participant),
      action));
}

std::string Coordinator::gid(Branch branch) const {
  return fmt::format("{}{}_{}", decisions_.prefix(), branch.number, branch.participant);
}

void Coordinator::prepare(Connection& server, Branch branch) {
  try {
    server.run(fmt::format("PREPARE TRANSACTION '{}'", gid(branch)));
  } catch (const Lost&) {
    const std::scoped_lock lock(mutex_);
    unconfirmed_.insert(branch);
    throw;
  }
  log(branch, "prepare");
}

void Coordinator::decide(std::int64_t number, bool commit) {
  if (commit) decisions_.commit(number);
  log({number, 0}, commit ? "commit" : "abort");
}

void Coordinator::finish(Connection& server, Branch branch) {
  const bool commit = decisions_.committed(branch.number);
  server.run(fmt::format("{} PREPARED '{}'", commit ? "COMMIT" : "ROLLBACK", gid(branch)));
  log(branch, commit ? "learn-commit" : "learn-abort");
}

std::size_t Coordinator::recover(Connection& server) {
  const std::string& prefix = decisions_.prefix();
  std::size_t finished = 0;
  for (const std::string& found :
       server.run(fmt::format("SELECT substr(gid, {}) FROM pg_prepared_xacts WHERE database = "
                              "current_database() AND left(gid, {}) = '{}'",
                              prefix.size() + 1, prefix.size(), prefix))) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(found, '_');
    Branch branch{};
    if (!absl::SimpleAtoi(parts.first, &branch.number) ||
        !absl::SimpleAtoi(parts.second, &branch.participant))
      continue;
    std::unique_lock lock(mutex_);
    if (active_.contains(branch.number)) continue;
    const bool is_news = unconfirmed_.erase(branch) > 0;
    lock.unlock();
    if (is_news) log(branch, "prepare");
    try {
      finish(server, branch);
      ++finished;
    } catch (const Refused& refusal) {
      // Its client has finished it since the list was made, or is about to have.
      if (refusal.state != "42704" && refusal.state != "55000") throw;
    }
  }
  return finished;
}

}  // namespace tsafe::postgres
