#include "traces/postgres/client.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>

namespace tsafe::postgres {

Client::Client(Shared& shared)
    : shared_(shared), coordinator_(shared.coordinator), process_(shared.processes++) {
  connections_.reserve(shared.options.dsns.size());
  for (std::size_t server = 0; server < shared.options.dsns.size(); ++server)
    connections_.emplace_back(shared.options, server);
}

Outcome Client::run(std::int64_t number, Steps steps, bool patient) {
  const Workload& workload = shared_.workload;
  number_ = number;
  steps_ = std::move(steps);
  commits_ = in_doubt_ = false;
  parts_.clear();
  for (const bool writes : {true, false}) {
    for (const Step& step : steps_) {
      const std::size_t at = workload.server_of(step);
      if (step.writes == writes && std::count(parts_.begin(), parts_.end(), at) == 0)
        parts_.push_back(at);
    }
    if (writes) writing_parts_ = parts_.size();
  }
  for (const std::size_t at : parts_) patient ? connections_[at].await() : connections_[at].open();

  const Recorder::Call call{process_, workload.function(steps_), workload.value(steps_, false)};
  shared_.recorder.invoke(call);
  coordinator_.begin(number, parts_.size());
  const absl::Cleanup leave = [&] { coordinator_.leave(number); };
  shared_.options.two_phase ? commit_in_two_phases() : commit_in_one_phase();
  if (in_doubt_) {
    shared_.recorder.info(call);
    // The operation may still be going on, so its process can make no other.
    process_ = shared_.processes++;
  } else {
    commits_ ? shared_.recorder.ok(call, workload.value(steps_, true))
             : shared_.recorder.fail(call);
  }
  if (surprise_) throw Refused(*surprise_);
  return in_doubt_ ? Outcome::Info : commits_ ? Outcome::Ok : Outcome::Fail;
}

bool Client::attempt(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const Lost&) {
    in_doubt_ = true;
  } catch (const Refused& refusal) {
    in_doubt_ |= commits_;
    if (!refusal.is_routine() && !surprise_) surprise_ = refusal;
  }
  return false;
}

void Client::execute() {
  for (std::size_t part = 0; part < parts_.size(); ++part)
    server(part).run("BEGIN ISOLATION LEVEL " + shared_.options.isolation);
  for (std::size_t step = 0; step < steps_.size(); ++step) {
    Connection& connection = connections_[shared_.workload.server_of(steps_[step])];
    const std::vector<std::string> rows = connection.run(shared_.workload.sql(steps_, step));
    if (rows.size() != 1)
      throw Refused("P0002", connection.name() + " has lost a row of the test's table");
    steps_[step].seen = rows[0];
  }
}

void Client::reach(Point point, std::size_t next) const {
  if (writing_parts_ > 1) shared_.reach(point, number_, steps_, parts_[next]);
}

void Client::roll_back(std::size_t prepared) {
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    attempt([&] {
      part < prepared ? coordinator_.finish(server(part), branch(part))
                      : void(server(part).run("ROLLBACK"));
    });
  }
}

// Those that only read prepare too: that is how a lost read lock comes to light.
void Client::commit_in_two_phases() {
  std::size_t prepared = 0;
  commits_ = attempt([&] {
    execute();
    for (; prepared < parts_.size(); ++prepared)
      coordinator_.prepare(server(prepared), branch(prepared));
  });
  if (commits_) reach(Point::Prepared, 1);
  coordinator_.decide(number_, commits_);
  if (!commits_) return roll_back(prepared);
  reach(Point::Decided, 0);
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    if (part == 1) reach(Point::HalfCommitted, part);
    attempt([&] { coordinator_.finish(server(part), branch(part)); });
  }
}

void Client::commit_in_one_phase() {
  if (!attempt([&] { execute(); })) return roll_back(0);
  for (std::size_t part = 0; part < parts_.size(); ++part) coordinator_.log(branch(part), "lock");
  coordinator_.log({number_, 0}, "send-writes");
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    if (part == 1) reach(Point::HalfCommitted, part);
    if (attempt([&] { server(part).run("COMMIT"); })) {
      commits_ = true;
      coordinator_.log(branch(part), "write");
    } else if (!commits_) {
      return roll_back(0);
    }
  }
  if (!in_doubt_) coordinator_.log({number_, 0}, "acknowledge");
}

}  // namespace tsafe::postgres
