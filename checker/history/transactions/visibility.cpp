#include "checker/history/transactions/visibility.h"

#include <boost/sort/pdqsort/pdqsort.hpp>

#include <algorithm>
#include <array>
#include <numeric>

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
  Finder(const Visibility& of, std::span<const Point> order, const Budget& budget)
      : of_(of),
        txns_(of.txns_),
        pacer_(budget),
        places_(txns_.size()),
        sessions_(txns_.size()),
        reads_(txns_.size()) {
    for (const Point txn : order) {
      if (txn >= txns_.size() || txns_[txn].failed()) continue;
      places_[txn] = order_.size();
      order_.push_back(txn);
      // One of unknown outcome is a session of its own, since nothing need follow it.
      const bool continues = txns_[txn].known() && txns_[txn].previous != kNone;
      sessions_[txn] = continues ? sessions_[txns_[txn].previous] : starts_.size();
      if (!continues) starts_.push_back(places_[txn]);
    }
    for (KeyId id = 0; id < txns_.keys.size(); ++id) {
      const KeyVersions& key = of.versions_.keys[id];
      for (std::uint32_t version = 1; version < key.versions.size(); ++version) {
        const TxnId writer = key.versions[version].writer;
        writes_.push_back(
            {sessions_[writer] / kSessionsAtOnce, id, sessions_[writer], writer, version});
      }
      for (const Read& read : key.reads) reads_[read.reader].emplace_back(id, &read);
    }
    boost::sort::pdqsort(writes_.begin(), writes_.end());
  }

  void find_direct() {
    std::vector<std::vector<Write>> by_writer(txns_.size());
    for (const Write& write : writes_) by_writer[write.writer].push_back(write);
    std::vector<TxnId> met_by(txns_.size(), kNone);
    for (TxnId reader = 0; reader < txns_.size(); ++reader) {
      const auto& reads = reads_[reader];
      for (const auto& [key, read] : reads) {
        if (const Write* const own = last_write(writes_, sessions_[reader], key, reader))
          add(*own, *read);
      }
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
  void find_causal(Scope scope) {
    const std::vector<std::uint32_t> horizons =
        scope == Scope::Unmet ? find_horizons()
                              : std::vector<std::uint32_t>(order_.size(), order_.size() - 1);
    std::vector<Clock> clocks(txns_.size());
    std::vector<std::span<const Write>> by_key(txns_.keys.size());
    for (auto write = writes_.begin(); write != writes_.end() && !failed_;) {
      const std::uint32_t batch = write->batch;
      std::uint32_t last = 0;
      for (auto same = write; write != writes_.end() && write->batch == batch; ++write) {
        if (same->key != write->key) same = write;
        by_key[write->key] = {same, write + 1};
        last = std::max(last, horizons[places_[write->writer]]);
      }
      const std::uint32_t base = batch * kSessionsAtOnce;
      const std::uint32_t first = starts_[base];
      const auto clock_of = [&](TxnId txn) {
        return txn == kNone || places_[txn] < first ? Clock{} : clocks[txn];
      };
      for (std::uint32_t place = first; place <= last; ++place) {
        const TxnId txn = order_[place];
        Clock clock{};
        for (const Point seen : of_.graph_.predecessors(txn)) {
          pacer_.tick();
          const Clock theirs = clock_of(seen);
          for (std::uint32_t i = 0; i < kSessionsAtOnce; ++i)
            clock[i] = std::max(clock[i], theirs[i]);
          if (const std::uint32_t i = sessions_[seen] - base; i < kSessionsAtOnce)
            clock[i] = std::max(clock[i], seen + 1);
        }
        clocks[txn] = clock;
        for (const auto& [key, read] : reads_[txn]) {
          if (by_key[key].empty() || by_key[key][0].batch != batch) continue;
          // What the source has seen is before it already.
          const Clock source = clock_of(of_.versions_.keys[key].versions[read->version].writer);
          for (std::uint32_t i = 0; i < kSessionsAtOnce; ++i) {
            const Write* const seen =
                clock[i] > source[i] ? last_write(by_key[key], base + i, key, clock[i]) : nullptr;
            if (seen != nullptr && seen->writer >= source[i]) add(*seen, *read);
          }
        }
      }
    }
  }

  std::vector<Demand> demands;

 private:
  using Clock = std::array<TxnId, kSessionsAtOnce>;  // Has seen all of a session below this.

  struct Write {
    std::uint32_t batch;
    KeyId key;
    std::uint32_t session;
    TxnId writer;
    std::uint32_t version;

    auto operator<=>(const Write&) const = default;
  };

  const Write* last_write(std::span<const Write> writes, std::uint32_t session, KeyId key,
                          TxnId below) {
    pacer_.tick();
    const auto after = std::lower_bound(writes.begin(), writes.end(),
                                        Write{session / kSessionsAtOnce, key, session, below, 0});
    if (after == writes.begin()) return nullptr;
    const Write& last = *std::prev(after);
    return last.session == session && last.key == key ? &last : nullptr;
  }

  // By place: the last reader that misses a write from there or before.
  [[nodiscard]] std::vector<std::uint32_t> find_horizons() const {
    std::vector<std::uint32_t> horizons(order_.size() + 1);
    std::vector<std::uint32_t> places;
    for (const KeyVersions& key : of_.versions_.keys) {
      places.assign(1, order_.size());
      for (const Version& version : std::span(key.versions).subspan(1))
        places.push_back(places_[version.writer]);
      std::sort(places.begin(), places.end());
      for (const Read& read : key.reads) {
        const std::uint32_t missed =
            read.version == 0 ? places[0]
                              : *std::upper_bound(places.begin(), places.end(),
                                                  places_[key.versions[read.version].writer]);
        horizons[missed] = std::max(horizons[missed], places_[read.reader]);
      }
    }
    std::partial_sum(horizons.begin(), horizons.end(), horizons.begin(),
                     [](auto a, auto b) { return std::max(a, b); });
    return horizons;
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
  std::vector<TxnId> order_;
  std::vector<std::uint32_t> places_;
  std::vector<std::uint32_t> sessions_;
  std::vector<std::uint32_t> starts_;  // The place of each session's first.
  std::vector<std::vector<std::pair<KeyId, const Read*>>> reads_;  // By reader.
  std::vector<Write> writes_;
  bool failed_ = false;
};

Visibility::Visibility(const Transactions& txns, const Versions& versions, Isolation isolation)
    : txns_(txns),
      versions_(versions),
      isolation_(isolation),
      edges_(sightings(txns, versions)),
      graph_(txns.size(), edges_) {}

std::vector<Demand> Visibility::demands(std::span<const Point> order, Scope scope,
                                        const Budget& budget) const {
  Finder finder(*this, order, budget);
  isolation_ == Isolation::Atomic ? finder.find_direct() : finder.find_causal(scope);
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
