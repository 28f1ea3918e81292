#include "checker/history/transactions/decide.h"

#include <algorithm>
#include <numeric>

#include "checker/history/transactions/projection.h"
#include "checker/history/transactions/repeated_appends.h"
#include "checker/history/transactions/repeated_writes.h"
#include "checker/history/transactions/solver.h"
#include "checker/history/transactions/visibility.h"

namespace tsafe::txn {
namespace {

constexpr std::size_t kBytesPerStep = 100;
constexpr int kLazyRounds = 3;
constexpr std::size_t kFewSteps = 100'000;

class LevelSearch {
 public:
  LevelSearch(const Transactions& txns, const Versions& versions, const Level& level,
              const Attempt& attempt)
      : txns_(txns), versions_(versions), attempt_(attempt), polygraph_(txns, versions, level) {}

  Finding run() {
    polygraph_.add_dependencies();
    const std::vector<TxnId> hint = attempt_.hint.empty()
                                        ? likely_order(txns_)
                                        : std::vector(attempt_.hint.begin(), attempt_.hint.end());
    std::vector<Choices::Refiner> refiners;
    if (versions_.repeats && txns_.lists) {
      appends_.emplace(polygraph_);
      refiners.emplace_back([&](Choices& choices) { return appends_->refine(choices); });
    } else if (versions_.repeats) {
      writes_.emplace(polygraph_);
      refiners.emplace_back([&](Choices& choices) { return writes_->refine(choices); });
    }
    if (judges_visibility() && versions_.repeats) {
      refiners.emplace_back([&](Choices& choices) { return refine_visibility(choices); });
    } else if (judges_visibility()) {
      return meet_demands(hint);
    }
    const Solution solution = solve(polygraph_, hint, refiners, attempt_.effort, attempt_.budget);
    if (solution.verdict == Verdict::Violation) return refutation(solution);
    return solution.verdict == Verdict::Ok ? Finding{Verdict::Ok, proof(solution.order)}
                                           : Finding();
  }

 private:
  [[nodiscard]] bool judges_visibility() const {
    return polygraph_.level.isolation > Isolation::Committed && !polygraph_.reads_newest();
  }

  Finding meet_demands(std::vector<Point> order) {
    visibility_.emplace(txns_, versions_, polygraph_.level.isolation);
    first_demand_ = polygraph_.edges.size();
    for (int round = 0;; ++round) {
      Solution solution = solve(polygraph_, order, {}, 0, attempt_.budget);
      if (solution.verdict != Verdict::Ok) return refutation(solution);
      order = std::move(solution.order);
      if (round > kLazyRounds) break;
      const std::vector<std::uint32_t> places = places_in(order);
      const auto scope = round < kLazyRounds ? Visibility::Scope::Unmet : Visibility::Scope::All;
      bool met = true;
      for (const Demand& demand : visibility_->demands(order, scope, attempt_.budget)) {
        if (demand.source == kNone) return refutation(demand);
        met &= places[demand.seen] < places[demand.source];
        demands_.push_back(demand);
        polygraph_.edges.push_back({demand.seen, demand.source, demand.key, Relation::Hidden});
      }
      if (met) break;
      if (polygraph_.level.isolation == Isolation::Atomic) round = kLazyRounds;
    }
    return {Verdict::Ok, proof(order)};
  }

  // What a reader has seen depends on the choices, so each demand is conditional on them.
  bool refine_visibility(Choices& choices) {
    if (!choices.consistent()) return false;
    absl::flat_hash_map<TxnId, std::vector<Literal>> guards;
    chosen_ = appends_ ? settled(txns_, versions_, [&](TxnId txn) { return choices.place(txn); })
                       : versions_;
    for (KeyVersions& key : chosen_.keys) {
      for (Read& read : key.reads) {
        if (read.version == kNone)
          std::tie(read.version, guards[read.reader].emplace_back()) =
              writes_->source_of(read, choices);
      }
    }
    const Visibility visibility(txns_, chosen_, polygraph_.level.isolation);
    bool refined = false;
    for (const Demand& demand :
         visibility.demands(choices.order(), Visibility::Scope::Unmet, attempt_.budget)) {
      if (demand.source != kNone && choices.place(demand.seen) < choices.place(demand.source))
        continue;
      std::vector<Point> about{demand.seen};
      for (const Edge& edge : visibility.path(demand)) about.push_back(edge.to);
      std::vector<Literal> unless;
      for (const TxnId txn : about) {
        for (const Literal guard : appends_ ? appends_->places_of(txn, choices) : guards[txn])
          unless.push_back(-guard);
      }
      std::vector<Edges> options;
      if (demand.source != kNone) options.push_back({{demand.seen, demand.source}});
      choices.require_one(options, about, std::move(unless));
      refined = true;
    }
    return refined;
  }

  [[nodiscard]] Proof proof(const std::vector<Point>& order) const {
    Proof proof{polygraph_.level};
    proof.order.reserve(order.size());
    for (const Point point : order) {
      const TxnId txn = polygraph_.owners[point];
      if (txn != kNone && !txns_[txn].failed() &&
          (proof.order.empty() || proof.order.back() != txn))
        proof.order.push_back(txn);
    }
    while (!proof.order.empty() && !txns_[proof.order.back()].known()) proof.order.pop_back();
    if (!judges_visibility() || txns_.lists) return proof;
    proof.sources.assign(txns_.steps.size(), kNone);
    for (const KeyVersions& key : (versions_.repeats ? chosen_ : versions_).keys) {
      for (const Read& read : key.reads)
        proof.sources[read.step] = key.versions[read.version].writer;
    }
    return proof;
  }

  [[nodiscard]] std::vector<TxnId> owners_of(const std::vector<Point>& points) const {
    std::vector<TxnId> owners;
    for (const Point point : points) {
      if (polygraph_.owners[point] != kNone) owners.push_back(polygraph_.owners[point]);
    }
    return owners;
  }

  [[nodiscard]] std::vector<Edge> sighting_for(EdgeId edge) const {
    if (polygraph_.edges[edge].relation != Relation::Hidden) return {};
    return visibility_->path(demands_[edge - first_demand_]);
  }

  [[nodiscard]] Finding refutation(const Solution& solution) const {
    Finding finding{.verdict = Verdict::Violation, .knotted = owners_of(solution.knotted)};
    for (const Core& core : solution.cores) {
      finding.cores.push_back(owners_of(core.points));
      for (const EdgeId id : core.edges) {
        for (const Edge& edge : sighting_for(id)) finding.cores.back().push_back(edge.to);
      }
    }
    // Edges through instants are joined up. The cycle starts at a transaction.
    for (const EdgeId id : solution.cycle) {
      const Edge& edge = polygraph_.edges[id];
      const TxnId from = polygraph_.owners[edge.from];
      const TxnId to = polygraph_.owners[edge.to];
      if (from != kNone && from != to)
        finding.cycle.push_back({from, to, edge.key, edge.relation, sighting_for(id)});
      if (from == kNone && !finding.cycle.empty()) finding.cycle.back().to = to;
    }
    if (appends_) finding.cycle.clear();
    return finding;
  }

  [[nodiscard]] Finding refutation(const Demand& demand) const {
    Finding finding{.verdict = Verdict::Violation, .cores = {{demand.seen}}};
    for (const Edge& edge : visibility_->path(demand)) {
      finding.cores[0].push_back(edge.to);
      finding.cycle.push_back({edge.from, edge.to, edge.key, edge.relation});
    }
    finding.cycle.push_back({demand.reader, demand.seen, demand.key, Relation::ReadWrite});
    return finding;
  }

  const Transactions& txns_;
  const Versions& versions_;
  const Attempt& attempt_;
  Polygraph polygraph_;
  std::optional<RepeatedAppends> appends_;
  std::optional<RepeatedWrites> writes_;
  std::optional<Visibility> visibility_;
  std::vector<Demand> demands_;
  EdgeId first_demand_ = 0;
  Versions chosen_;
};

Finding flawed(const Versions& versions, const std::function<bool(const Flaw&)>& counts) {
  Finding finding;
  std::copy_if(versions.flaws.begin(), versions.flaws.end(), std::back_inserter(finding.flaws),
               counts);
  if (!finding.flaws.empty()) finding.verdict = Verdict::Violation;
  for (const Flaw& flaw : finding.flaws) {
    std::erase(finding.cores.emplace_back(std::vector{flaw.reader, flaw.other, flaw.third}), kNone);
  }
  return finding;
}

Finding search(const Transactions& txns, const Versions& versions, const Level& level,
               const Attempt& attempt) {
  Finding finding =
      flawed(versions, [&](const Flaw& flaw) { return flaw.breaks(level.isolation); });
  if (finding.verdict == Verdict::Violation) return finding;
  if (txns.steps.size() > kFewSteps) attempt.budget.require(txns.steps.size() * kBytesPerStep);
  return LevelSearch(txns, versions, level, attempt).run();
}

// Anything may be read, so what did not surely commit may as well have aborted. What is left to
// judge is the order of the other appends.
Finding decide_uncommitted(const Transactions& txns, const Versions& versions, const Level& level,
                           const Attempt& attempt) {
  Finding finding = flawed(versions, [&](const Flaw& flaw) {
    return flaw.kind < Flaw::Incompatible && !(txns.lists && flaw.kind == Flaw::Future);
  });
  if (finding.verdict == Verdict::Violation) return finding;
  std::vector<TxnId> known;
  for (TxnId txn = 0; txn < txns.size(); ++txn) {
    if (txns[txn].known()) known.push_back(txn);
  }
  if (!txns.lists) return {Verdict::Ok, {level, known}};
  if (known.size() == txns.size()) return search(txns, versions, level, attempt);

  const Transactions part = project(txns, known);
  finding =
      search(part, versions_of(part, attempt.budget), level, {attempt.effort, attempt.budget});
  finding.flaws.clear();
  finding.cycle.clear();
  const auto renumber = [&](std::vector<TxnId>& ids) {
    for (TxnId& txn : ids) txn = known[txn];
  };
  std::for_each(finding.cores.begin(), finding.cores.end(), renumber);
  renumber(finding.knotted);
  renumber(finding.proof.order);
  // The part also lacks committed appends of a value that an uncommitted one has too.
  const auto appends = [](const Transactions& of, TxnId txn) {
    return count(of.steps_of(txn), [](const Step& step) { return step.writes; });
  };
  bool whole = true;
  for (TxnId txn = 0; txn < part.size(); ++txn)
    whole &= appends(part, txn) == appends(txns, known[txn]);
  if (whole || finding.verdict != Verdict::Ok ||
      flaw_in(finding.proof, txns, attempt.budget).empty())
    return finding;
  finding = search(txns, versions, level_with(Isolation::Committed, Precedence::None), attempt);
  return finding.verdict == Verdict::Ok ? finding : Finding();
}

}  // namespace

Finding decide(const Transactions& txns, const Versions& versions, const Level& level,
               const Attempt& attempt) {
  return (level.isolation == Isolation::Uncommitted ? decide_uncommitted : search)(txns, versions,
                                                                                   level, attempt);
}

Versions settled(const Transactions& txns, Versions versions,
                 const std::function<std::uint32_t(TxnId)>& place) {
  for (KeyVersions& key : versions.keys) {
    const std::vector<Version> before = key.versions;
    const auto earlier = [&](const Version& a, const Version& b) {
      return place(a.writer) < place(b.writer);
    };
    std::sort(key.versions.begin() + 1, key.versions.end(), earlier);
    key.ordered = key.versions.size();
    key.repeats = false;
    const auto number_of = [&](const Version& version) -> std::uint32_t {
      if (version.writer == kNone) return 0;
      return std::lower_bound(key.versions.begin() + 1, key.versions.end(), version, earlier) -
             key.versions.begin();
    };
    std::vector<std::size_t> lengths{0};
    for (const Version& version : std::span(key.versions).subspan(1))
      lengths.push_back(lengths.back() + txns.steps[version.step].own + 1);

    for (Read& read : key.reads) {
      const Step& step = txns.steps[read.step];
      if (read.own != kNone) read.own = number_of(before[read.own]);
      if (read.version != kNone) {
        read.version = number_of(before[read.version]);
      } else if (txns.lists) {
        read.version = std::lower_bound(lengths.begin(), lengths.end(),
                                        appended_in(txns, step).size() - step.own) -
                       lengths.begin();
      } else {
        read.version = number_of({read.reader}) - 1;
        while (read.version > 0 && txns.steps[key.versions[read.version].step].value != step.value)
          --read.version;
      }
    }
    std::stable_sort(key.reads.begin(), key.reads.end(),
                     [](const Read& a, const Read& b) { return a.version < b.version; });
  }
  versions.repeats = false;
  return versions;
}

}  // namespace tsafe::txn
