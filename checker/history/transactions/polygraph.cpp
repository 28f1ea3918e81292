#include "checker/history/transactions/polygraph.h"

#include <absl/container/flat_hash_map.h>
#include <boost/sort/pdqsort/pdqsort.hpp>

#include <numeric>

namespace tsafe::txn {
namespace {

// Those that did not fail.
template <class Rank>
std::vector<TxnId> sorted_by(const Transactions& txns, const Rank& rank) {
  std::vector<std::uint64_t> keys;
  keys.reserve(txns.size());
  for (TxnId txn = 0; txn < txns.size(); ++txn) {
    if (!txns[txn].failed()) keys.push_back(std::uint64_t{rank(txn)} << 32 | txn);
  }
  boost::sort::pdqsort_branchless(keys.begin(), keys.end());
  return {keys.begin(), keys.end()};
}

// A chain of instants keeps the edges linear: returns lead into it, and calls out of it.
void add_real_time(Polygraph& graph) {
  const Transactions& txns = graph.txns;
  const std::vector<TxnId> returns = sorted_by(txns, [&](TxnId txn) { return txns[txn].ret; });
  auto next = returns.begin();
  Point now = kNone;
  const auto add = [&](Point from, Point to) {
    if (from != kNone) graph.edges.push_back({from, to, kNone, Relation::RealTime});
  };
  for (const TxnId txn : sorted_by(txns, [&](TxnId txn) { return txns[txn].call; })) {
    if (txns[*next].ret < txns[txn].call) {
      const Point before = std::exchange(now, graph.add_point());
      add(before, now);
      for (; txns[*next].ret < txns[txn].call; ++next) add(*next, now);
    }
    add(now, graph.entry_of(txn));
  }
}

void add_sessions(Polygraph& graph) {
  const Transactions& txns = graph.txns;
  for (TxnId txn = 0; txn < txns.size(); ++txn) {
    const TxnId previous = txns[txn].previous;
    if (previous == kNone ||
        (graph.level.precedence == Precedence::RealTime && txns[previous].ret < txns[txn].call))
      continue;
    graph.edges.push_back({previous, graph.entry_of(txn), kNone, Relation::Session});
  }
}

class KeyBuilder {
 public:
  explicit KeyBuilder(Polygraph& graph) : graph_(graph) {}

  void add(KeyId id) {
    id_ = id;
    key_ = &graph_.versions.keys[id];
    link_versions();
    const std::size_t first_run = graph_.runs.size();
    const Run known = follow(0);
    for (std::uint32_t version = 1; version < next_.size(); ++version) {
      if (!follows_[version]) graph_.runs.push_back(follow(version));
    }
    const std::span<const Run> others = std::span(graph_.runs).subspan(first_run);
    put_before_all(known, others);
    if (graph_.reads_newest() && others.size() > 1 && leaves_choice(others)) {
      graph_.open.push_back({id, static_cast<std::uint32_t>(first_run),
                             static_cast<std::uint32_t>(graph_.runs.size())});
    } else {
      graph_.runs.resize(first_run);
      graph_.readers.resize(known.begin);
    }
  }

 private:
  [[nodiscard]] TxnId writer(std::uint32_t version) const { return key_->versions[version].writer; }

  void link_versions() {
    next_.assign(key_->versions.size(), kNone);
    follows_.assign(next_.size(), false);
    starts_.assign(next_.size() + 1, 0);
    const auto link = [&](std::uint32_t version, std::uint32_t next) {
      if (next_[version] != kNone || follows_[next]) return;
      next_[version] = next;
      follows_[next] = true;
    };
    for (std::uint32_t version = 1; version < key_->ordered; ++version) link(version - 1, version);
    for (const Read& read : key_->reads) {
      if (read.version == kNone) break;
      ++starts_[read.version + 1];
      if (graph_.updates(read)) link(read.version, read.own);
      if (read.version > 0 && graph_.level.isolation > Isolation::Uncommitted)
        graph_.edges.push_back(
            {writer(read.version), graph_.point_of(read), id_, Relation::WriteRead});
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  }

  // Adds the edges within the run that starts at this version.
  Run follow(std::uint32_t version) {
    Run run{version == 0 ? kNone : graph_.entry_of(writer(version)), writer(version), kNone,
            static_cast<std::uint32_t>(graph_.readers.size())};
    for (; next_[version] != kNone; version = next_[version]) {
      const TxnId next = writer(next_[version]);
      if (version > 0)
        graph_.edges.push_back({writer(version), graph_.entry_of(next), id_, Relation::WriteWrite});
      for (const Read& read : reads_of(version)) {
        if (graph_.point_of(read) != graph_.entry_of(next))
          graph_.edges.push_back({graph_.point_of(read), next, id_, Relation::ReadWrite});
      }
    }
    run.last = writer(version);
    for (const Read& read : reads_of(version)) graph_.readers.push_back(graph_.point_of(read));
    run.end = graph_.readers.size();
    return run;
  }

  // Those that a later version must wait for.
  [[nodiscard]] std::span<const Read> reads_of(std::uint32_t version) const {
    if (!graph_.reads_newest()) return {};
    return std::span(key_->reads)
        .subspan(starts_[version], starts_[version + 1] - starts_[version]);
  }

  void put_before_all(const Run& known, std::span<const Run> others) {
    if (others.empty()) return;
    const Point gate = known.begin == known.end ? kNone : graph_.add_point();
    for (const Point reader : graph_.readers_of(known))
      graph_.edges.push_back({reader, gate, id_, Relation::ReadWrite});
    for (const Run& run : others) {
      if (gate != kNone) graph_.edges.push_back({gate, run.first, id_});
      if (known.last != kNone)
        graph_.edges.push_back({known.last, run.entry, id_, Relation::WriteWrite});
    }
  }

  // Single points fit any order.
  static bool leaves_choice(std::span<const Run> runs) {
    return any(runs, [](const Run& run) { return run.entry != run.last || run.begin != run.end; });
  }

  Polygraph& graph_;
  KeyId id_ = 0;
  const KeyVersions* key_ = nullptr;
  std::vector<std::uint32_t> next_;
  std::vector<bool> follows_;
  std::vector<std::uint32_t> starts_;  // Of each version's reads.
};

}  // namespace

Polygraph::Polygraph(const Transactions& txns, const Versions& versions, const Level& level)
    : txns(txns), versions(versions), level(level), snapshots(txns.size()) {
  std::iota(snapshots.begin(), snapshots.end(), 0);
  owners = snapshots;
  edges.reserve(3 * txns.steps.size() + 4 * std::size_t{txns.size()});
  if (level.isolation != Isolation::Snapshot) return;
  for (TxnId txn = 0; txn < txns.size(); ++txn) {
    // One that only reads, or only writes, may as well do so at once.
    if (txns[txn].writes && any(txns.steps_of(txn), [](const Step& step) { return !step.writes; }))
      edges.push_back({snapshots[txn] = add_point(txn), txn});
  }
}

void Polygraph::add_dependencies() {
  KeyBuilder builder(*this);
  for (KeyId key = 0; key < txns.keys.size(); ++key) builder.add(key);
  if (level.precedence >= Precedence::Session) add_sessions(*this);
  if (level.precedence == Precedence::RealTime) add_real_time(*this);
}

Point Polygraph::add_point(TxnId owner) {
  owners.push_back(owner);
  return size() - 1;
}

// A read at its transaction's own commit timestamp does not show that transaction's version.
Point Polygraph::point_of(const Read& read) const {
  const Point snapshot = snapshots[read.reader];
  return snapshot != read.reader && read.own != kNone && level.isolation == Isolation::Serial &&
                 txns[read.reader].read_ts == txns[read.reader].commit_ts
             ? read.reader
             : snapshot;
}

bool Polygraph::precedes(TxnId a, TxnId b) const {
  return (level.precedence == Precedence::RealTime && txns[a].ret < txns[b].call) ||
         (level.precedence != Precedence::None && txns.in_session(a, b));
}

// A file without a clock may list one session after another. Then a transaction's place in its own
// session is the better guess.
std::vector<TxnId> likely_order(const Transactions& txns) {
  absl::flat_hash_map<std::uint32_t, std::pair<TxnId, TxnId>> spans;
  bool by_session = txns.knows == Precedence::Session;
  for (TxnId txn = 0; by_session && txn < txns.size(); ++txn) {
    auto& [first, end] = spans.try_emplace(txns[txn].operation->process, txn, txn).first->second;
    by_session = end++ == txn;
  }
  return sorted_by(txns, [&](TxnId txn) -> Instant {
    if (!by_session || !txns[txn].known()) return txns[txn].ret;
    const auto [first, end] = spans.at(txns[txn].operation->process);
    return (std::uint64_t{txn - first} << 31) / (end - first);
  });
}

}  // namespace tsafe::txn
