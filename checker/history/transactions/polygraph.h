// What a level demands of the order of commits and snapshots: the edges that the history settles,
// and for each key the runs of versions whose order it leaves open.
#pragma once

#include <span>
#include <vector>

#include "checker/history/transactions/graph.h"
#include "checker/history/transactions/versions.h"

namespace tsafe::txn {

// Versions of a key that must follow one another, since each one's writer read the one before.
struct Run {
  Point entry;  // The run before must have committed by this point.
  Point first;
  Point last;
  std::uint32_t begin;  // The points at which the last version is read, in Polygraph::readers.
  std::uint32_t end;
};

struct OpenKey {
  KeyId key;
  std::uint32_t begin;  // In Polygraph::runs.
  std::uint32_t end;
};

// An edge holds because of a path between these points, over the edges below `limit`.
struct Premise {
  Point from;
  Point to;
  EdgeId limit = kNone;
};

// A transaction's number is also the point at which it commits.
struct Polygraph {
  // With no dependencies yet, so that the caller may move snapshots.
  Polygraph(const Transactions& txns, const Versions& versions, const Level& level);

  void add_dependencies();
  Point add_point(TxnId owner = kNone);

  [[nodiscard]] Point size() const { return static_cast<Point>(owners.size()); }
  [[nodiscard]] bool reads_newest() const { return level.isolation >= Isolation::Snapshot; }
  // Under snapshot isolation, two writers of a key must not overlap.
  [[nodiscard]] Point entry_of(TxnId txn) const {
    return level.isolation == Isolation::Snapshot ? snapshots[txn] : txn;
  }
  [[nodiscard]] Point point_of(const Read& read) const;
  // Whether the reader's own version must come right after the one that it read.
  [[nodiscard]] bool updates(const Read& read) const {
    return reads_newest() && read.own != kNone && point_of(read) == entry_of(read.reader);
  }
  // By the level's precedence alone.
  [[nodiscard]] bool precedes(TxnId a, TxnId b) const;

  [[nodiscard]] std::span<const Point> readers_of(const Run& run) const {
    return std::span(readers).subspan(run.begin, run.end - run.begin);
  }
  [[nodiscard]] std::span<Run> runs_of(const OpenKey& key) {
    return std::span(runs).subspan(key.begin, key.end - key.begin);
  }
  // Visits the edges that put one run before another.
  template <class Visit>
  void order(const Run& before, const Run& after, KeyId key, const Visit& visit) const {
    visit(Edge{before.last, after.entry, key, Relation::WriteWrite});
    for (const Point reader : readers_of(before))
      visit(Edge{reader, after.first, key, Relation::ReadWrite});
  }

  const Transactions& txns;
  const Versions& versions;
  Level level;
  std::vector<Point> snapshots;  // By transaction.
  std::vector<TxnId> owners;     // By point. None for an instant.
  std::vector<Edge> edges;
  std::vector<Premise> premises;  // Of the last edges, which pruning has derived.
  std::vector<OpenKey> open;
  std::vector<Run> runs;
  std::vector<Point> readers;
};

// Transactions in a likely order of commits, those of unknown outcome last.
std::vector<TxnId> likely_order(const Transactions& txns);

}  // namespace tsafe::txn
