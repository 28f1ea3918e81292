// What the clients share of committing: who is at work, what was decided, and the event log. It
// also finishes the transactions that a client had to leave in doubt.
#pragma once

#include <fstream>
#include <mutex>
#include <set>
#include <string>

#include "traces/postgres/connection.h"
#include "traces/postgres/decision_log.h"

namespace tsafe::postgres {

// A transaction's share of one server. Participants count from 1 within their transaction.
struct Branch {
  std::int64_t number;
  std::size_t participant;

  auto operator<=>(const Branch&) const = default;
};

// Any thread may use it. The events are steps of the model 2pc, or 1pc.
class Coordinator {
 public:
  Coordinator(const Options& options, DecisionLog& decisions, bool logs_events);

  void begin(std::int64_t number, std::size_t participants);
  // Its client will do no more for it.
  void leave(std::int64_t number);
  // Of the coordinator, if the participant is 0.
  void log(Branch branch, const char* action);

  // These two throw Lost or Refused.
  void prepare(Connection& server, Branch branch);
  void finish(Connection& server, Branch branch);

  void decide(std::int64_t number, bool commit);

  // Finishes what no client is at work on. Returns how many.
  std::size_t recover(Connection& server);

 private:
  [[nodiscard]] std::string gid(Branch branch) const;
  void write(const std::string& line);

  const Options& options_;
  DecisionLog& decisions_;
  std::mutex mutex_;
  std::ofstream events_;
  std::set<std::int64_t> active_;
  std::set<Branch> unconfirmed_;  // Asked to prepare, with no answer.
};

}  // namespace tsafe::postgres
