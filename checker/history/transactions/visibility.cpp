#include "checker/history/transactions/visibility.h"

#include <algorithm>
#include <array>
#include <tuple>

namespace tsafe::txn {
namespace {

constexpr std::uint32_t kSessionsAtOnce = 16;

std::vector<Edge> sightings(const Transactions& txns, const Versions& versions) {
  std::vector<Edge> edges;
  for (KeyId id = 0; id < txns.keys.size(); ++id) {
    const KeyVersions& key = versions.keys[id];
    for (const Read& read : key.reads) {
      for (std::uint32_t version = std::max(txns.lists ? 0 : read.version, 1U);
           version <= read.version; ++version)
        edges.push_back({key.versions[version].writer, read.reader, id, Relation::WriteRead});
    }
  }
  for (TxnId txn = 0; txn < txns.size(); ++txn) {
    if (txns[txn].previous != kNone)
      edges.push_back({txns[txn].previous, txn, kNone, Relation::Session});
  }
  return edges;
}

}  // namespace

class Visibility::Finder {
 public:
  Finder(const Visibility& of, const Budget& budget)
      : of_(of), txns_(of.txns_), pacer_(budget), sessions_(txns_.size()) {
    // One of unknown outcome is a session of its own, since nothing need follow it.
    for (TxnId txn = 0; txn < txns_.size(); ++txn) {
      const TxnId previous = txns_[txn].previous;
      if (txns_[txn].failed()) continue;
      sessions_[txn] = txns_[txn].known() && previous != kNone ? sessions_[previous] : count_++;
    }
    for (KeyId id = 0; id < txns_.keys.size(); ++id) {
      const std::vector<Version>& versions = of.versions_.keys[id].versions;
      for (std::uint32_t version = 1; version < versions.size(); ++version)
        writes_.push_back(
            {sessions_[versions[version].writer], id, versions[version].writer, version});
    }
    std::sort(writes_.begin(), writes_.end());
  }

  void find_direct() {
    std::vector<std::vector<Write>> by_writer(txns_.size());
    for (const Write& write : writes_) by_writer[write.writer].push_back(write);
    std::vector<std::vector<std::pair<KeyId, const Read*>>> by_reader(txns_.size());
    for (KeyId id = 0; id < txns_.keys.size(); ++id) {
      for (const Read& read : of_.versions_.keys[id].reads) {
        by_reader[read.reader].emplace_back(id, &read);
        if (const Write* const own = last_write(writes_, sessions_[read.reader], id, read.reader))
          add(*own, read);
      }
    }
    std::vector<TxnId> met_by(txns_.size(), kNone);
    for (TxnId reader = 0; reader < txns_.size(); ++reader) {
      const auto& reads = by_reader[reader];
      for (const Point seen : of_.graph_.predecessors(reader)) {
        if (std::exchange(met_by[seen], reader) == reader) continue;
        const std::span<const Write> writes = by_writer[seen];
        // The shorter list leads, since one transaction may write every key.
        if (writes.size() > reads.size()) {
          for (const auto& [key, read] : reads) {
            if (const Write* const write = last_write(writes, sessions_[seen], key, kNone))
              add(*write, *read);
          }
          continue;
        }
        for (const Write& write : writes) {
          auto read = std::partition_point(reads.begin(), reads.end(),
                                           [&](const auto& one) { return one.first < write.key; });
          for (; read != reads.end() && read->first == write.key; ++read) add(write, *read->second);
        }
      }
    }
  }

  // Vector clocks, for a few sessions at a time so that memory stays linear.
  void find_causal(std::span<const Point> order) {
    using Clock = std::array<TxnId, kSessionsAtOnce>;  // Has seen all of a session below this.
    std::vector<Clock> clocks(txns_.size());
    auto write = writes_.begin();
    while (write != writes_.end() && !failed_) {
      const std::uint32_t base = write->session;
      for (const Point txn : order) {
        if (txn >= txns_.size()) continue;
        pacer_.tick();
        Clock clock{};
        for (const Point seen : of_.graph_.predecessors(txn)) {
          for (std::uint32_t i = 0; i < kSessionsAtOnce; ++i)
            clock[i] = std::max(clock[i], clocks[seen][i]);
          if (const std::uint32_t i = sessions_[seen] - base; i < kSessionsAtOnce)
            clock[i] = std::max(clock[i], seen + 1);
        }
        clocks[txn] = clock;
      }
      while (write != writes_.end() && write->session - base < kSessionsAtOnce) {
        const std::span<const Write> same(write, std::find_if(write, writes_.end(), [&](auto w) {
                                            return w.session != write->session ||
                                                   w.key != write->key;
                                          }));
        const KeyVersions& key = of_.versions_.keys[write->key];
        for (const Read& read : key.reads) {
          const std::uint32_t i = write->session - base;
          const Write* const last =
              last_write(same, write->session, write->key, clocks[read.reader][i]);
          // What the source has seen is before it already.
          if (last != nullptr &&
              (read.version == 0 || last->writer >= clocks[key.versions[read.version].writer][i]))
            add(*last, read);
        }
        write += std::ssize(same);
      }
    }
  }

  std::vector<Demand> demands;

 private:
  struct Write {
    std::uint32_t session;
    KeyId key;
    TxnId writer;
    std::uint32_t version;

    auto operator<=>(const Write&) const = default;
  };

  const Write* last_write(std::span<const Write> writes, std::uint32_t session, KeyId key,
                          TxnId below) {
    pacer_.tick();
    const auto after =
        std::lower_bound(writes.begin(), writes.end(), Write{session, key, below, 0});
    if (after == writes.begin()) return nullptr;
    const Write& last = *std::prev(after);
    return last.session == session && last.key == key ? &last : nullptr;
  }

  void add(const Write& seen, const Read& read) {
    if (failed_ || (txns_.lists ? seen.version <= read.version : seen.version == read.version))
      return;
    const TxnId source =
        txns_.lists ? kNone : of_.versions_.keys[seen.key].versions[read.version].writer;
    failed_ = source == kNone;
    demands.push_back({seen.writer, read.reader, seen.key, source});
  }

  const Visibility& of_;
  const Transactions& txns_;
  Pacer pacer_;
  std::vector<std::uint32_t> sessions_;
  std::uint32_t count_ = 0;
  std::vector<Write> writes_;
  bool failed_ = false;
};

Visibility::Visibility(const Transactions& txns, const Versions& versions, Isolation isolation)
    : txns_(txns),
      versions_(versions),
      isolation_(isolation),
      edges_(sightings(txns, versions)),
      graph_(txns.size(), edges_) {}

std::vector<Demand> Visibility::demands(std::span<const Point> order, const Budget& budget) const {
  Finder finder(*this, budget);
  isolation_ == Isolation::Atomic ? finder.find_direct() : finder.find_causal(order);
  return std::move(finder.demands);
}

std::vector<Edge> Visibility::path(const Demand& demand) const {
  if (txns_.in_session(demand.seen, demand.reader))
    return {{demand.seen, demand.reader, kNone, Relation::Session}};
  std::vector<Edge> path;
  for (const EdgeId id : graph_.path(demand.seen, demand.reader)) path.push_back(edges_[id]);
  return path;
}

}  // namespace tsafe::txn
