#include "checker/history/transactions/prune.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "checker/history/transactions/in_parallel.h"

namespace tsafe::txn {
namespace {

constexpr std::size_t kWordsInRealTime = 4;
constexpr std::size_t kWordsInAll = 1 << 21;  // Without real time, unless that is fewer.
constexpr std::size_t kMostNeighbours = 48;
constexpr int kEnoughImplied = 3;

// For each point, a bit for each of the points just before it that reach it.
class Reach {
 public:
  Reach(const Graph& graph, const std::vector<Point>& order, std::size_t words,
        const Budget& budget)
      : places_(places_in(order)), words_(words), rows_(order.size() * words) {
    Pacer pacer(budget);
    for (std::uint32_t place = 0; place < order.size(); ++place) {
      pacer.tick();
      std::uint64_t* const row = &rows_[place * words];
      for (const Point before : graph.predecessors(order[place])) {
        const std::uint32_t from = places_[before];
        const std::size_t back = place / 64 - from / 64;
        if (back >= words || (row[back] >> from % 64 & 1) != 0) continue;
        const std::uint64_t* const earlier = &rows_[from * words];
        for (std::size_t i = 0; i < words - back; ++i) row[back + i] |= earlier[i];
        row[back] |= std::uint64_t{1} << from % 64;
      }
    }
  }

  [[nodiscard]] std::uint32_t place(Point point) const { return places_[point]; }
  // `far` is the answer where `from` lies too far before `to`.
  bool operator()(Point from, Point to, bool far = false) const {
    if (place(from) >= place(to)) return false;
    const std::size_t back = place(to) / 64 - place(from) / 64;
    return back >= words_ ? far : (rows_[place(to) * words_ + back] >> place(from) % 64 & 1) != 0;
  }

 private:
  std::vector<std::uint32_t> places_;
  std::size_t words_;
  std::vector<std::uint64_t> rows_;
};

struct Pruner {
  const Polygraph& polygraph;
  const Reach& reaches;
  std::vector<std::pair<Edge, Premise>> derived;
  std::vector<Point> earlier;

  void prune(std::span<Run> runs, KeyId key) {
    std::sort(runs.begin(), runs.end(), [&](const Run& a, const Run& b) {
      return reaches.place(a.first) < reaches.place(b.first);
    });
    for (std::size_t late = 1; late < runs.size(); ++late) {
      earlier.clear();
      int implied = 0;
      for (std::size_t early = late;
           early-- > 0 && late - early <= kMostNeighbours && implied < kEnoughImplied;) {
        if (any(earlier, [&](Point between) { return reaches(runs[early].first, between); })) {
          ++implied;
        } else if (force(runs[early], runs[late], key)) {
          earlier.push_back(runs[early].first);
        } else {
          force(runs[late], runs[early], key);
        }
      }
    }
  }

  // Orders the two thus, if the other way would close a cycle.
  bool force(const Run& a, const Run& b, KeyId key) {
    Premise premise{a.entry, b.last, static_cast<EdgeId>(polygraph.edges.size())};
    if (!reaches(a.entry, b.last)) {
      const std::span<const Point> readers = polygraph.readers_of(b);
      const auto reader = std::find_if(readers.begin(), readers.end(),
                                       [&](Point point) { return reaches(a.first, point); });
      if (reader == readers.end()) return false;
      premise.from = a.first;
      premise.to = *reader;
    }
    polygraph.order(a, b, key, [&](const Edge& edge) {
      if (!reaches(edge.from, edge.to, true)) derived.emplace_back(edge, premise);
    });
    return true;
  }
};

}  // namespace

std::size_t prune(Polygraph& polygraph, const Graph& graph, const std::vector<Point>& order,
                  const Budget& budget) {
  const std::size_t wanted = polygraph.level.precedence == Precedence::RealTime
                                 ? kWordsInRealTime
                                 : std::max(kWordsInAll / order.size(), 2 * kWordsInRealTime);
  const std::size_t words = std::min(wanted, order.size() / 64 + 1);
  if (order.size() * words > kWordsInAll / 2) budget.require(order.size() * words * 8);
  const Reach reaches(graph, order, words, budget);

  std::map<std::uint32_t, std::vector<std::pair<Edge, Premise>>> derived;  // In order of keys.
  std::mutex mutex;
  in_parallel(polygraph.open.size(), order.size(), [&](std::uint32_t begin, std::uint32_t end) {
    budget.check();
    Pruner pruner{polygraph, reaches};
    for (const OpenKey& key : std::span(polygraph.open).subspan(begin, end - begin))
      pruner.prune(polygraph.runs_of(key), key.key);
    const std::scoped_lock lock(mutex);
    derived[begin] = std::move(pruner.derived);
  });
  const std::size_t before = polygraph.edges.size();
  for (const auto& [begin, some] : derived) {
    for (const auto& [edge, premise] : some) {
      polygraph.edges.push_back(edge);
      polygraph.premises.push_back(premise);
    }
  }
  return polygraph.edges.size() - before;
}

}  // namespace tsafe::txn
