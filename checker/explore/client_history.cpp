#include "checker/explore/client_history.h"

#include <algorithm>

#include "checker/explore/narrator.h"
#include "checker/explore/sampler.h"
#include "traces/import/record.h"

namespace tsafe {
namespace {

constexpr int kEndings = 64;
constexpr int kMostStepsPerClient = 400;

// Lets a run come to rest.
class Finisher {
 public:
  Finisher(Walker& walker, State state, const Budget& budget)
      : walker_(walker),
        clients_(walker.model().clients),
        start_(std::move(state)),
        budget_(budget),
        invariants_(walker.invariants()),
        violated_(walker.failing(invariants_, start_).has_value()) {
    // More answers might hide what such a client has seen.
    for (const Stage stage : stages_in(start_))
      stops.push_back(violated_ && stage == Stage::CouldStop);
  }

  Run best_ending() {
    Run best;
    std::pair most(-1, 0);
    for (int seed = 0; seed < kEndings && (violated_ || most.first < 0 || most.second < 0);
         ++seed) {
      budget_.check();
      Sampler sampler(walker_, seed);
      state_ = start_;
      ending_.clear();
      while (await_answers(sampler) && violated_ && begin_another(sampler)) {
      }
      const std::pair merit(count(invariants_,
                                  [&](int number) {
                                    return walker_.failing({&number, 1}, state_).has_value();
                                  }),
                            -waiting());
      if (merit > most) std::tie(most, best) = std::tie(merit, ending_);
    }
    return best;
  }

  std::vector<bool> stops;

 private:
  std::vector<Stage> stages_in(const State& state) {
    walker_.instance().load(state.data());
    std::vector<Stage> stages;
    stages.reserve(clients_.size());
    for (const Client& client : clients_) stages.push_back(client.stage());
    return stages;
  }

  int waiting() {
    const std::vector<Stage> stages = stages_in(state_);
    return count(All<int>(static_cast<int>(stages.size())), [&](int i) {
      return !stops[i] && (stages[i] == Stage::Waiting || stages[i] == Stage::CouldStop);
    });
  }

  bool take(Sampler& sampler, const Sampler::Filter& allowed) {
    const std::optional<Turn> turn = sampler.advance(state_, allowed);
    if (turn) ending_.push_back(*turn);
    return turn.has_value();
  }

  bool await_answers(Sampler& sampler) {
    for (int left = kMostStepsPerClient * waiting(); waiting() > 0; --left) {
      if (left == 0 || !take(sampler, [](const Move& move) { return move.fair; })) return false;
    }
    return true;
  }

  bool begin_another(Sampler& sampler) {
    std::vector<Actor> idle;
    const std::vector<Stage> stages = stages_in(state_);
    for (std::size_t i = 0; i < stages.size(); ++i) {
      if (stages[i] == Stage::Idle) idle.push_back(clients_[i].actor);
    }
    return ending_.size() < clients_.size() * kMostStepsPerClient &&
           take(sampler, [&](const Move& move) {
             return std::count(idle.begin(), idle.end(), move.actor) > 0;
           });
  }

  Walker& walker_;
  const std::vector<Client>& clients_;
  State start_;
  const Budget& budget_;
  std::vector<int> invariants_;
  bool violated_;
  State state_;
  Run ending_;
};

// When a client called and returned, in steps, and what it recorded.
struct Session {
  std::size_t call = 0;
  std::size_t ret = 0;
  Outcome outcome = Outcome::Info;
  ClientRecord record;
  Timestamps stamps;
  Stage stage = Stage::Idle;
};

void observe(const Client& client, Session& session, std::size_t step, bool stops_now) {
  const Stage stage = client.stage();
  if (stage == Stage::Idle || session.outcome != Outcome::Info) return;
  const ClientRecord record = client.record();
  if (session.call == 0) session.call = step;
  if (record.output != session.record.output || stage != session.stage) session.ret = step;
  session.stage = stage;
  session.record = record;
  if (stage == Stage::Failed) session.outcome = Outcome::Fail;
  if (stage != Stage::Succeeded && !stops_now) return;
  session.outcome = Outcome::Ok;
  const auto stamp = [](std::optional<Time> time) {
    return time ? Value::integer(concrete(*time)) : Value();
  };
  session.stamps = {stamp(record.read_ts), stamp(record.commit_ts)};
}

History history_of(const std::vector<Client>& clients, std::vector<Session> sessions,
                   std::size_t steps) {
  History history{.timed = true};
  ValuePool& values = *history.values;
  std::vector<std::size_t> begun;
  for (std::size_t i = 0; i < clients.size(); ++i) {
    history.processes.push_back(values.string(clients[i].actor.name()));
    if (sessions[i].call > 0) begun.push_back(i);
  }
  std::stable_sort(begun.begin(), begun.end(),
                   [&](auto a, auto b) { return sessions[a].call < sessions[b].call; });
  const auto moment = [](std::size_t step, int half) {
    return Moment{Value::integer(static_cast<std::int64_t>(step)), 0,
                  static_cast<std::uint32_t>(2 * step + half)};
  };
  for (const std::size_t i : begun) {
    const auto& [call, ret, outcome, record, stamps, stage] = sessions[i];
    std::vector<std::string>& names = history.functions;
    const std::size_t function =
        std::find(names.begin(), names.end(), record.function) - names.begin();
    if (function == names.size()) names.push_back(record.function);
    history.timestamps.emplace_back(history.operations.size(), stamps);
    history.operations.push_back(
        {parse_json(record.input, values), parse_json(record.output, values), Value::null(),
         moment(call, 0), moment(outcome == Outcome::Info ? steps + 1 : ret, 1),
         static_cast<std::uint32_t>(i), static_cast<std::uint16_t>(function), outcome});
  }
  return history;
}

}  // namespace

void require_clients(const Blueprint& blueprint) {
  if (Instance(blueprint).declarations().clients.empty())
    throw InputError(blueprint.type.name +
                     " has no clients, so it has no history; use --trace-out");
}

History client_history(const Blueprint& blueprint, Run run, const Budget& budget) {
  require_clients(blueprint);
  Walker walker(blueprint);
  const std::size_t given = run.size();
  Finisher finisher(walker, walker.states_of(run).back(), budget);
  for (const Turn& turn : finisher.best_ending()) run.push_back(turn);

  Narrator narrator(blueprint, run);
  const std::vector<Client>& clients = narrator.model().clients;
  std::vector<Session> sessions(clients.size());
  for (std::size_t step = 1; step <= run.size(); ++step) {
    narrator.show(step);
    for (std::size_t i = 0; i < clients.size(); ++i)
      observe(clients[i], sessions[i], step, step == given && finisher.stops[i]);
  }
  return history_of(clients, std::move(sessions), run.size());
}

}  // namespace tsafe
