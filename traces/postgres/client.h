// Runs one transaction after another across the servers, and records each.
#pragma once

#include <atomic>
#include <functional>

#include "traces/postgres/coordinator.h"
#include "traces/postgres/workload.h"
#include "traces/recorder.h"

namespace tsafe::postgres {

class Client {
 public:
  struct Shared {
    const Options& options;
    const Workload& workload;
    Coordinator& coordinator;
    Recorder& recorder;
    // Called at each point of a commit that writes to several servers, with the one that is next.
    std::function<void(Point, std::int64_t number, const Steps&, std::size_t server)> reach;
    std::atomic<std::int64_t> processes = 0;
  };

  explicit Client(Shared& shared);

  // Waits for its servers if it is `patient`. Throws Lost if one stays away, before it calls.
  Outcome run(std::int64_t number, Steps steps, bool patient = true);

 private:
  void execute();
  void commit_in_two_phases();
  void commit_in_one_phase();
  void roll_back(std::size_t prepared);
  void reach(Point point, std::size_t next) const;
  // Notes how the work failed, if it did.
  bool attempt(const std::function<void()>& work);
  Connection& server(std::size_t part) { return connections_[parts_[part]]; }
  [[nodiscard]] Branch branch(std::size_t part) const { return {number_, part + 1}; }

  Shared& shared_;
  Coordinator& coordinator_;
  std::vector<Connection> connections_;
  std::int64_t process_;

  // Of the transaction under way.
  std::int64_t number_ = 0;
  Steps steps_;
  std::vector<std::size_t> parts_;  // Its servers, those that it writes to first.
  std::size_t writing_parts_ = 0;
  bool commits_ = false;
  bool in_doubt_ = false;
  std::optional<Refused> surprise_;
};

}  // namespace tsafe::postgres
