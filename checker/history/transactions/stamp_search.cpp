// Finds timestamps for the writers that lack one. It is the search for a serial order, with each
// given timestamp as two instants: just below it, and at it. The commits that have it lie between.
#include <absl/container/flat_hash_set.h>

#include <numeric>
#include <stdexcept>

#include "checker/history/transactions/decide.h"
#include "checker/history/transactions/repeated_appends.h"
#include "checker/history/transactions/repeated_writes.h"
#include "checker/history/transactions/solver.h"

namespace tsafe::txn {
namespace {

// Without what timestamps say nothing about: reads at no timestamp, and the order of readers.
Transactions held_to_stamps(const Transactions& txns, const Level& level) {
  Transactions held = txns;
  held.steps.clear();
  std::vector<TxnId> last_writer(txns.size(), kNone);
  for (TxnId id = 0; id < txns.size(); ++id) {
    Transaction& txn = held.all[id];
    const bool reads = txn.read_ts != kNone || (level.isolation == Isolation::Serial &&
                                                (txn.writes || txn.commit_ts != kNone));
    txn.begin = held.steps.size();
    for (const Step& step : txns.steps_of(id)) {
      if (step.writes || (reads && (step.own == 0 || txns.lists))) held.steps.push_back(step);
    }
    txn.end = held.steps.size();
    if (txn.previous != kNone) txn.previous = last_writer[txn.previous];
    last_writer[id] = txn.writes ? id : txn.previous;
    if (!txn.writes) std::tie(txn.call, txn.ret, txn.previous) = std::tuple(0, kNever, kNone);
  }
  return held;
}

class StampSearch {
 public:
  StampSearch(const Transactions& txns, const Versions& versions, const Level& level)
      : txns_(txns),
        polygraph_(txns, versions,
                   level_with(Isolation::Serial, level.precedence == Precedence::RealTime
                                                     ? Precedence::RealTime
                                                     : Precedence::None)),
        first_(polygraph_.size()),
        end_(below(txns.stamps)) {}

  Finding run(const Attempt& attempt) {
    add_stamps();
    polygraph_.add_dependencies();
    std::optional<RepeatedAppends> appends;
    std::optional<RepeatedWrites> writes;
    if (txns_.lists) appends.emplace(polygraph_);
    if (!txns_.lists) writes.emplace(polygraph_);
    std::vector<Point> hint(end_ - first_ + 1);
    std::iota(hint.begin(), hint.end(), first_);
    const Solution solution =
        solve(polygraph_, hint,
              {[&](Choices& choices) { return choose_outcomes(choices); },
               [&](Choices& choices) {
                 return appends ? appends->refine(choices) : writes->refine(choices);
               },
               [&](Choices& choices) { return break_ties(choices); }},
              attempt.effort, attempt.budget);

    Finding finding{solution.verdict};
    std::uint32_t slot = 0;
    for (const Point point : solution.order) {
      if (point == end_) break;
      slot += point >= first_ && point < end_ ? 1 : 0;
      if (is_writer(point) && !is_fixed(point)) finding.placements.push_back({point, slot});
    }
    if (!solution.cores.empty()) finding.cores = {suspects_in(solution.cores[0])};
    return finding;
  }

 private:
  [[nodiscard]] Point below(Stamp stamp) const { return first_ + 2 * stamp; }
  [[nodiscard]] Point at(Stamp stamp) const { return below(stamp) + 1; }
  [[nodiscard]] bool is_writer(Point point) const {
    return point < txns_.size() && txns_[point].writes && !txns_[point].failed();
  }
  [[nodiscard]] bool is_fixed(TxnId txn) const {
    return txns_[txn].known() && txns_[txn].commit_ts != kNone;
  }
  [[nodiscard]] Edges at_its_stamp(TxnId txn) const {
    return {{below(txns_[txn].commit_ts), txn}, {txn, at(txns_[txn].commit_ts)}};
  }

  // Whoever commits after the last instant has aborted.
  void add_stamps() {
    Edges& edges = polygraph_.edges;
    while (polygraph_.size() <= end_) polygraph_.add_point();
    for (Point point = first_; point < end_; ++point) edges.push_back({point, point + 1});
    for (TxnId id = 0; id < txns_.size(); ++id) {
      const Transaction& txn = txns_[id];
      if (txn.read_ts != kNone || txn.commit_ts != kNone)
        polygraph_.snapshots[id] = txn.read_ts != kNone ? at(txn.read_ts) : below(txn.commit_ts);
      if (!txn.known() || !txn.writes) continue;
      if (txn.read_ts != kNone && txn.read_ts != txn.commit_ts && meets_writes(id, false, id))
        edges.push_back({at(txn.read_ts), id});
      for (const Edge& edge : is_fixed(id) ? at_its_stamp(id) : Edges{{id, end_}})
        edges.push_back(edge);
    }
  }

  bool choose_outcomes(Choices& choices) {
    if (std::exchange(outcomes_chosen_, true)) return false;
    for (TxnId txn = 0; txn < txns_.size(); ++txn) {
      if (is_writer(txn) && !txns_[txn].known() && txns_[txn].commit_ts != kNone)
        choices.add_either(Edges{{end_, txn}}, at_its_stamp(txn));
    }
    return true;
  }

  // Writers between the two instants of a timestamp all have that timestamp. So they must share no
  // key, and neither may precede the other or be seen by it.
  bool break_ties(Choices& choices) {
    std::vector<std::tuple<TxnId, TxnId, Stamp>> ties;
    std::vector<TxnId> tied;
    for (Stamp stamp = 0; stamp < txns_.stamps; ++stamp) {
      tied.clear();
      for (std::uint32_t i = choices.place(below(stamp)); i < choices.place(at(stamp)); ++i) {
        if (is_writer(choices.order()[i])) tied.push_back(choices.order()[i]);
      }
      for (const TxnId a : tied) {
        for (const TxnId b : is_fixed(a) ? std::span<TxnId>() : tied) {
          const bool sees = polygraph_.snapshots[a] == a && choices.place(b) < choices.place(a) &&
                            meets_writes(a, false, b);
          if (a != b && (sees || clash(a, b))) ties.emplace_back(a, b, stamp);
        }
      }
    }
    for (const auto& [a, b, stamp] : ties) {
      if (!broken_.emplace(a, b, stamp).second) continue;
      std::vector<Edges> options{
          {{a, below(stamp)}}, {{b, below(stamp)}}, {{at(stamp), a}}, {{at(stamp), b}}};
      if (!clash(a, b)) options.push_back({{a, b}});
      choices.require_one(options, std::array{a, b, at(stamp)});
    }
    return !ties.empty();
  }

  [[nodiscard]] bool clash(TxnId a, TxnId b) const {
    return polygraph_.precedes(a, b) || polygraph_.precedes(b, a) || meets_writes(a, true, b);
  }

  // Whether the one writes, or reads, a key that the other writes.
  [[nodiscard]] bool meets_writes(TxnId one, bool writing, TxnId other) const {
    absl::flat_hash_set<KeyId> written;
    for (const Step& step : txns_.steps_of(other)) {
      if (step.writes) written.insert(step.key);
    }
    return any(txns_.steps_of(one), [&](const Step& step) {
      return (writing ? step.writes : !step.writes) && written.contains(step.key);
    });
  }

  [[nodiscard]] std::vector<TxnId> suspects_in(const Core& core) const {
    const absl::flat_hash_set<Point> points(core.points.begin(), core.points.end());
    std::vector<TxnId> suspects;
    for (TxnId txn = 0; txn < txns_.size(); ++txn) {
      if (points.contains(txn) || points.contains(polygraph_.snapshots[txn]))
        suspects.push_back(txn);
    }
    return suspects;
  }

  const Transactions& txns_;
  Polygraph polygraph_;
  Point first_;
  Point end_;
  bool outcomes_chosen_ = false;
  absl::flat_hash_set<std::tuple<TxnId, TxnId, Stamp>> broken_;
};

}  // namespace

Finding decide_stamps(const Transactions& txns, const Level& level, const Attempt& attempt) {
  const auto holds = [&](const StampSweep& sweep, std::vector<Placement> placements) {
    const Isolation shown = std::max(level.isolation, Isolation::Snapshot);
    return Finding{Verdict::Ok,
                   {level_with(shown, level.precedence), sweep.order(shown)},
                   std::move(placements)};
  };
  {
    const StampSweep sweep(txns, level, {});
    if (!sweep.flaw()) return holds(sweep, {});
    if (const std::optional<StampFlaw> flaw = sweep.certain_flaw()) {
      Finding finding{.verdict = Verdict::Violation, .stamp_flaw = flaw};
      std::erase(finding.cores.emplace_back(std::vector{flaw->txn, flaw->other}), kNone);
      return finding;
    }
  }

  const Transactions held = held_to_stamps(txns, level);
  const Versions versions = versions_of(held, attempt.budget);
  for (const Flaw& flaw : versions.flaws) {
    if (flaw.kind == Flaw::LostUpdate) continue;
    Finding finding{.verdict = Verdict::Violation};
    std::erase(finding.cores.emplace_back(std::vector{flaw.reader, flaw.other, flaw.third}), kNone);
    return finding;
  }
  Finding finding = StampSearch(held, versions, level).run(attempt);
  if (finding.verdict != Verdict::Ok) return finding;
  const StampSweep sweep(txns, level, finding.placements);
  if (sweep.flaw()) throw std::logic_error("the search and the sweep of timestamps disagree");
  return holds(sweep, std::move(finding.placements));
}

}  // namespace tsafe::txn
