#include "cli/excerpt.h"

#include <algorithm>
#include <map>
#include <set>

namespace tsafe::cli {
namespace {

constexpr std::size_t kMostInvolved = 100;
constexpr std::size_t kMostFaults = 200;

using Chosen = std::set<const Operation*>;

// Outwards from the middle, until it has `most`.
template <class Test>
void add_near(const History& history, const Operation* middle, std::size_t most, const Test& test,
              Chosen& chosen) {
  const std::ptrdiff_t size = std::ssize(history.operations);
  const std::ptrdiff_t centre = middle - history.operations.data();
  for (std::ptrdiff_t away = 0, left = static_cast<std::ptrdiff_t>(most); left > 0 && away < size;
       ++away) {
    for (const std::ptrdiff_t at : {centre - away, centre + away + 1}) {
      if (at < 0 || at >= size || !test(history.operations[at])) continue;
      chosen.insert(&history.operations[at]);
      --left;
    }
  }
}

std::vector<Value> keys_of(const Subject& subject, const Operation& operation) {
  if (!subject.transactions) return {operation.key};
  std::vector<Value> keys;
  for (const Value step : txn::recorded_steps(operation))
    keys.push_back(txn::key_of(subject.history, operation, step));
  return keys;
}

}  // namespace

Excerpt::Excerpt(const Subject& subject, const std::vector<Anomaly>& anomalies, std::size_t most) {
  const History& history = subject.history;
  const auto anything = [](const Operation&) { return true; };
  Chosen chosen;
  std::vector<Chosen> sharing(anomalies.size());
  if (anomalies.empty()) add_near(history, history.operations.data(), most, anything, chosen);
  for (std::size_t i = 0; i < anomalies.size(); ++i) {
    const Anomaly& anomaly = anomalies[i];
    std::set<Value> keys;
    for (const Operation& operation : anomaly.minimal.operations) {
      for (const Value key : keys_of(subject, operation)) keys.insert(key);
    }
    auto& own = involved.emplace_back();
    for (std::size_t place = 0; place < anomaly.operations.size(); ++place) {
      if (place + kMostInvolved < anomaly.operations.size() &&
          anomaly.operations[place] != anomaly.culprit)
        continue;
      own.emplace_back(place, 0);
      sharing[i].insert(anomaly.operations[place]);
    }
    const auto shares = [&](const Operation& operation) {
      return any(keys_of(subject, operation), [&](Value key) { return keys.contains(key); });
    };
    const std::size_t each = most / anomalies.size() / 4;
    const bool keyed = !keys.contains(Value::null());
    for (const std::size_t place : {own.front().first, own.back().first}) {
      add_near(history, anomaly.operations[place], each, anything, chosen);
      if (keyed) add_near(history, anomaly.operations[place], each, shares, sharing[i]);
    }
    chosen.insert(sharing[i].begin(), sharing[i].end());
    if (!keyed) sharing[i].clear();
  }
  if (history.operations.size() <= most)
    add_near(history, history.operations.data(), most, anything, chosen);

  // At equal times calls come first, since intervals are closed.
  struct Instant {
    long double time;
    int turn;
    std::size_t* place;
  };
  std::vector<Instant> instants;
  const bool by_time = subject.clock.order == Order::Time;
  const auto add = [&](const Moment& moment, int turn, std::size_t& place) {
    instants.push_back({by_time ? time_of(moment) : moment.event, turn, &place});
  };
  std::map<const Operation*, std::size_t> indices;
  std::map<std::uint32_t, std::size_t> steps;
  operations.reserve(chosen.size());
  for (const Operation* const operation : chosen) {
    indices[operation] = operations.size();
    std::size_t& step = steps[operation->process];
    Placed& placed = operations.emplace_back(Placed{operation, step, step + 1});
    step += 2;
    add(operation->call, 0, placed.call);
    const bool returns = operation->ret.event != 0 && !(by_time && operation->ret.time.absent());
    add(returns ? operation->ret : operation->call, 1, placed.ret);
  }
  for (std::size_t i = 0; i < anomalies.size(); ++i) {
    for (auto& [place, index] : involved[i]) index = indices[anomalies[i].operations[place]];
    auto& near = related.emplace_back();
    for (const Operation* const operation : sharing[i]) near.push_back(indices[operation]);
  }
  if (subject.clock.order == Order::Session || operations.empty()) return;

  const std::uint32_t middle = anomalies.empty() ? 0 : anomalies[0].operations.back()->call.event;
  const auto after =
      std::partition_point(history.faults.begin(), history.faults.end(),
                           [&](const Fault& fault) { return fault.at.event < middle; });
  faults.reserve(kMostFaults);
  for (auto fault =
           after - std::min<std::ptrdiff_t>(kMostFaults / 2, after - history.faults.begin());
       fault != history.faults.end() && faults.size() < std::min(kMostFaults, most); ++fault) {
    if (!by_time || !fault->at.time.absent())
      add(fault->at, 2, faults.emplace_back(&*fault, 0).second);
  }
  std::stable_sort(instants.begin(), instants.end(), [](const Instant& a, const Instant& b) {
    return std::tie(a.time, a.turn) < std::tie(b.time, b.turn);
  });
  for (std::size_t rank = 0; rank < instants.size(); ++rank) *instants[rank].place = rank;
}

}  // namespace tsafe::cli
