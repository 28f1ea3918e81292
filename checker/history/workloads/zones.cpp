// Where no value is written twice, every read names its write, and no search is needed (Gibbons and
// Korach, "Testing shared memories"). A write and its reads are a cluster. If one of them returns
// before another is called, the cell must hold their value all the time between: that is their
// zone. Any other cluster can happen at one instant.
#include <absl/container/flat_hash_map.h>
#include <boost/sort/pdqsort/pdqsort.hpp>

#include <algorithm>

#include "checker/history/workloads/cell.h"

namespace tsafe {
namespace {

struct Cluster {
  TaskId write = kNoTask;  // None for the initial value.
  Instant first_return = 0;
  Instant last_call = 0;
  TaskId last = kNoTask;  // To be called.

  [[nodiscard]] bool has_zone() const { return first_return < last_call; }
};

}  // namespace

std::optional<Decision> decide_by_zones(const Problem& problem, Value initial,
                                        const std::function<Access(TaskId)>& access_of) {
  if (problem.starts_anywhere || problem.reuses_unknown) return {};
  std::vector<Cluster> clusters(1);
  absl::flat_hash_map<Value, std::uint32_t> numbers{{initial, 0}};
  for (const TaskId id : problem.ids()) {
    const Access access = access_of(id);
    if (access.differs || (!access.gives.absent() && !access.needs.absent())) return {};
    if (access.gives.absent()) continue;
    if (!numbers.try_emplace(access.gives, clusters.size()).second) return {};
    clusters.push_back({id, problem[id].ret, problem[id].call, id});
  }

  std::vector<std::pair<std::uint32_t, TaskId>> reads;
  for (const TaskId id : problem.ids()) {
    const Value seen = access_of(id).needs;
    if (seen.absent()) continue;
    const auto number = numbers.find(seen);
    if (number == numbers.end()) return Decision{.culprit = id};
    Cluster& cluster = clusters[number->second];
    if (cluster.write != kNoTask && problem[id].ret < problem[cluster.write].call)
      return Decision{.culprit = id};
    cluster.first_return = std::min(cluster.first_return, problem[id].ret);
    if (problem[id].call > cluster.last_call)
      std::tie(cluster.last_call, cluster.last) = std::pair(problem[id].call, id);
    reads.emplace_back(number->second, id);
  }

  // A cluster begins with its zone, or else as early as it can.
  std::vector<std::uint64_t> starts;
  for (std::uint32_t number = 0; number < clusters.size(); ++number) {
    const Cluster& cluster = clusters[number];
    if (cluster.first_return == kNever) continue;  // An unknown write that nobody has seen.
    starts.push_back(std::uint64_t{std::min(cluster.first_return, cluster.last_call)} << 32 |
                     number);
  }
  boost::sort::pdqsort_branchless(starts.begin(), starts.end());
  boost::sort::pdqsort(reads.begin(), reads.end());

  Decision decision{.linearizable = true};
  const Cluster* zone =
      clusters.data();  // The latest. What begins inside it must wait for its end.
  for (const std::uint64_t start : starts) {
    const auto number = static_cast<std::uint32_t>(start);
    const Cluster& cluster = clusters[number];
    if (&cluster != zone && cluster.first_return < zone->last_call)
      return Decision{.culprit = zone->last};
    if (cluster.has_zone()) zone = &cluster;
    if (cluster.write != kNoTask) decision.order.push_back(cluster.write);
    for (auto read = std::lower_bound(reads.begin(), reads.end(), std::pair(number, TaskId{0}));
         read != reads.end() && read->first == number; ++read)
      decision.order.push_back(read->second);
  }
  return decision;
}

}  // namespace tsafe
