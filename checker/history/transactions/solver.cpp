#include "checker/history/transactions/solver.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "checker/history/transactions/in_parallel.h"
#include "checker/history/transactions/prune.h"

namespace tsafe::txn {
namespace {

constexpr std::size_t kMostCores = 8;
constexpr std::size_t kMostCycleStarts = 16;
constexpr std::size_t kSmallKnot = 200;
// With fewer overlaps than one in so many points, choices are cheaper than a round of pruning.
constexpr std::size_t kFewOverlaps = 500;

struct Overlap {
  const Run* a;
  const Run* b;
  KeyId key;
};

template <class Place>
bool fit(const Polygraph& polygraph, const Run& before, const Run& after, const Place& place) {
  bool fits = true;
  polygraph.order(before, after, 0,
                  [&](const Edge& edge) { fits &= place(edge.from) < place(edge.to); });
  return fits;
}

// Neighbours suffice: if each run fits before the next, all do.
template <class Place>
std::vector<Overlap> overlaps_in(Polygraph& polygraph, const Place& place) {
  std::vector<Overlap> overlaps;
  std::mutex mutex;
  in_parallel(polygraph.open.size(), polygraph.runs.size(), [&](auto begin, auto end) {
    for (const OpenKey& key : std::span(polygraph.open).subspan(begin, end - begin)) {
      const std::span<Run> runs = polygraph.runs_of(key);
      const auto earlier = [&](const Run& a, const Run& b) {
        return place(a.first) < place(b.first);
      };
      if (!std::is_sorted(runs.begin(), runs.end(), earlier))
        std::sort(runs.begin(), runs.end(), earlier);
      for (std::size_t i = 1; i < runs.size(); ++i) {
        if (fit(polygraph, runs[i - 1], runs[i], place)) continue;
        const std::scoped_lock lock(mutex);
        overlaps.push_back({&runs[i - 1], &runs[i], key.key});
      }
    }
  });
  std::sort(overlaps.begin(), overlaps.end(), [&](const Overlap& x, const Overlap& y) {
    return std::pair(place(x.b->first), x.key) < std::pair(place(y.b->first), y.key);
  });
  return overlaps;
}

class RunSeparator {
 public:
  explicit RunSeparator(Polygraph& polygraph) : polygraph_(polygraph) {}

  bool operator()(Choices& choices) {
    const auto place = [&](Point point) { return choices.place(point); };
    const std::vector<Overlap> overlaps = overlaps_in(polygraph_, place);
    for (const auto [a, b, key] : overlaps) {
      if (fit(polygraph_, *a, *b, place) || fit(polygraph_, *b, *a, place) ||
          !chosen_.emplace(std::min(a->first, b->first), std::max(a->first, b->first), key).second)
        continue;
      one_.clear();
      other_.clear();
      polygraph_.order(*a, *b, key, [&](const Edge& edge) { one_.push_back(edge); });
      polygraph_.order(*b, *a, key, [&](const Edge& edge) { other_.push_back(edge); });
      if (choices.distance(other_) < choices.distance(one_)) one_.swap(other_);
      choices.add_either(one_, other_);
    }
    return !overlaps.empty();
  }

 private:
  Polygraph& polygraph_;
  absl::flat_hash_set<std::tuple<Point, Point, KeyId>> chosen_;
  Edges one_;
  Edges other_;
};

// Follows derived edges back to those that the history gives.
Core core_of(const Polygraph& polygraph, const Graph& graph, std::vector<EdgeId> edges,
             const std::vector<Premise>& premises = {}) {
  Core core;
  absl::flat_hash_set<std::pair<Point, Point>> traced;
  const auto trace = [&](const Premise& premise) {
    if (!traced.emplace(premise.from, premise.to).second) return;
    core.points.insert(core.points.end(), {premise.from, premise.to});
    if (premise.from == premise.to) return;
    for (const EdgeId id : graph.path(premise.from, premise.to, premise.limit)) edges.push_back(id);
  };
  for (const Premise& premise : premises) trace(premise);
  const std::size_t given = polygraph.edges.size() - polygraph.premises.size();
  for (std::size_t i = 0; i < edges.size(); ++i) {
    const Edge& edge = polygraph.edges[edges[i]];
    if (edge.key != kNone) core.points.insert(core.points.end(), {edge.from, edge.to});
    if (edges[i] >= given) trace(polygraph.premises[edges[i] - given]);
  }
  core.edges = std::move(edges);
  return core;
}

Solution refuted_by_cycles(const Polygraph& polygraph, const Graph& graph) {
  Solution solution{Verdict::Violation};
  for (const std::vector<Point>& knot : graph.knots()) {
    solution.knotted.insert(solution.knotted.end(), knot.begin(), knot.end());
    if (solution.cores.size() == kMostCores) continue;
    std::vector<EdgeId> cycle;
    const std::size_t starts = knot.size() <= kSmallKnot ? kMostCycleStarts : 1;
    for (const Point point : std::span(knot).first(std::min(knot.size(), starts))) {
      std::vector<EdgeId> other = graph.path(point, point);
      if (cycle.empty() || other.size() < cycle.size()) cycle = std::move(other);
    }
    if (solution.cores.empty() && polygraph.premises.empty()) solution.cycle = cycle;
    solution.cores.push_back(core_of(polygraph, graph, std::move(cycle)));
  }
  return solution;
}

}  // namespace

Solution solve(Polygraph& polygraph, std::span<const Point> hint,
               std::vector<Choices::Refiner> refiners, Effort effort, const Budget& budget) {
  std::optional<std::vector<Point>> order;
  std::optional<Graph> graph;
  for (std::size_t added = kNone;;) {
    budget.check();
    graph.emplace(polygraph.size(), polygraph.edges);
    order = graph->sorted(order ? *order : hint);
    if (!order) return refuted_by_cycles(polygraph, *graph);
    const std::vector<std::uint32_t> places =
        polygraph.open.empty() ? std::vector<std::uint32_t>() : places_in(*order);
    const std::size_t overlaps =
        overlaps_in(polygraph, [&](Point point) { return places[point]; }).size();
    if (overlaps == 0 && refiners.empty()) return {Verdict::Ok, std::move(*order)};
    if (effort == 0) return {};
    if (std::min(overlaps, added) <= order->size() / kFewOverlaps) break;
    added = prune(polygraph, *graph, *order, budget);
    if (added == 0) break;
  }

  Choices choices(*graph, std::move(*order), budget);
  refiners.insert(refiners.begin(), RunSeparator(polygraph));
  Solution solution{choices.solve(refiners, effort)};
  if (solution.verdict == Verdict::Ok) solution.order = choices.order();
  if (solution.verdict == Verdict::Violation)
    solution.cores = {core_of(polygraph, *graph, {}, choices.refutation())};
  return solution;
}

}  // namespace tsafe::txn
