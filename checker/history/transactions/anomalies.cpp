#include "checker/history/transactions/anomalies.h"

#include <fmt/format.h>

#include "checker/history/hints.h"
#include "checker/history/transactions/minimal.h"
#include "checker/history/transactions/tell.h"

namespace tsafe::txn {
namespace {

constexpr Effort kEffort = 60;
constexpr std::size_t kMostStepsScanned = 1'000'000;  // For cycles beyond the first.
constexpr std::size_t kMostHinted = 300;

bool is_adya(const Level& level) {
  return level.isolation != Isolation::Atomic && level.isolation != Isolation::Causal;
}

}  // namespace

bool Anomalies::refute(const Level& level) const {
  return any(refuted_, [&](const Level& refuted) { return level.implies(refuted); });
}

bool Anomalies::is_new(const Anomaly& anomaly) const {
  return !any(found, [&](const Anomaly& old) { return old.type == anomaly.type; });
}

Verdict Anomalies::verdict_on(const Transactions& part, const Level& level) const {
  return decide(part, versions_of(part, budget_), level, {kEffort, budget_}).verdict;
}

void Anomalies::add(const Level& level, const Versions& versions, const Finding& finding) {
  refuted_.push_back(level);
  stop_in([&] {
    if (!finding.knotted.empty()) {
      const Transactions knots = project(txns_, with_support(txns_, finding.knotted));
      add_graver(level, knots, versions_of(knots, budget_));
    } else if (!finding.flaws.empty() && !finding.flaws[0].breaks(Isolation::Committed)) {
      add_graver(level_with(Isolation::Atomic, Precedence::None), txns_, versions);
    }
  });
  add_cores(level, txns_, finding);
}

// A grave cycle may hide among many mild ones, so look at the weakest level that has any.
void Anomalies::add_graver(const Level& level, const Transactions& txns, const Versions& versions) {
  using enum Isolation;
  Level weakest = level;
  Finding gravest;
  std::vector<Level> passed;
  for (const Level& other :
       {level_with(Serial, Precedence::None), level_with(Serial, Precedence::Session),
        level_with(Snapshot, Precedence::None), level_with(Snapshot, Precedence::Session),
        level_with(Committed, Precedence::None), level_with(Uncommitted, Precedence::None)}) {
    if (!weakest.implies(other) || other.implies(weakest) ||
        any(passed, [&](const Level& held) { return held.implies(other); }))
      continue;
    Finding finding = decide(txns, versions, other, {0, budget_});
    if (finding.verdict == Verdict::Violation) {
      weakest = other;
      gravest = std::move(finding);
    } else {
      passed.push_back(other);
    }
  }
  add_cores(weakest, txns, gravest);
}

void Anomalies::add_cores(const Level& level, const Transactions& txns, const Finding& finding) {
  const bool timed = level.precedence == Precedence::RealTime && finding.flaws.empty();
  for (std::size_t i = 0; i < finding.cores.size(); ++i) {
    std::optional<Flaw::Kind> kind;
    if (!finding.flaws.empty()) kind = finding.flaws[i].kind;
    if (!kind && i * txns.steps.size() > kMostStepsScanned) return;
    const Transactions part = minimal(
        txns, finding.cores[i], timed ? Alibi::RealTime : Alibi::None,
        [&](const Transactions& smaller) {
          if (!kind) return verdict_on(smaller, level) == Verdict::Violation;
          return any(versions_of(smaller, budget_).flaws,
                     [&](const Flaw& flaw) { return flaw.kind == kind; });
        },
        budget_);

    std::optional<Level> weakest;
    stop_in([&] {
      for (const Level& other : kLevels) {
        if ((part.cut_by_time && other.precedence != Precedence::RealTime) ||
            !txns_.supports(other) || verdict_on(part, other) != Verdict::Violation)
          continue;
        refuted_.push_back(other);
        if (kind && !finding.flaws[i].breaks(other.isolation)) continue;
        if (!weakest && level.implies(other) &&
            other.name == level_with(other.isolation, other.precedence).name &&
            (is_adya(other) || !is_adya(level)))
          weakest = other;
      }
    });
    Anomaly anomaly = tell_anomaly(part, txns_, weakest.value_or(level), kind);
    if (!is_new(anomaly)) continue;
    if (part.size() <= kMostHinted) stop_in([&] { add_hints(level, part, anomaly); });
    found.push_back(std::move(anomaly));
  }
}

void Anomalies::add_of_stamps(const Level& level, const Finding& finding) {
  const auto fails = [&](const Transactions& part) {
    const auto stamped = [](const Transaction& txn) {
      return txn.read_ts != kNone || txn.commit_ts != kNone;
    };
    if (!any(part.all, stamped)) return false;
    const Finding again = decide_stamps(part, level, {kEffort, budget_});
    return again.verdict == Verdict::Violation &&
           (!finding.stamp_flaw ||
            (again.stamp_flaw && again.stamp_flaw->kind == finding.stamp_flaw->kind));
  };
  const Transactions part = minimal(txns_, finding.cores[0], Alibi::Stamps, fails, budget_);
  Anomaly anomaly = tell_stamp_anomaly(part, level);
  if (!is_new(anomaly)) return;
  stop_in([&] {
    const auto hint =
        slack_hint(*txns_.history, anomaly.operations, reading_.clock, [&](Clock clock) {
          return !fails(
              transactions_of(anomaly.minimal, {reading_.lists, clock, reading_.initial}));
        });
    if (hint) anomaly.hints.push_back(*hint);
  });
  found.push_back(std::move(anomaly));
}

void Anomalies::add_hints(const Level& level, const Transactions& part, Anomaly& anomaly) const {
  const auto fits = [&](const History& history, Clock clock, Value initial) {
    return verdict_on(transactions_of(history, {reading_.lists, clock, initial, false}), level) ==
           Verdict::Ok;
  };
  for (TxnId txn = 0; txn < part.size(); ++txn) {
    if (!part[txn].failed()) continue;
    History doubted = anomaly.minimal;
    doubted.operations[txn].outcome = Outcome::Info;
    if (!fits(doubted, reading_.clock, reading_.initial)) continue;
    anomaly.hints.push_back(
        failure_hint("transaction", fmt::format("on line {}", part[txn].operation->ret.line)));
    break;
  }
  if (level.precedence == Precedence::RealTime) {
    const auto hint =
        slack_hint(*txns_.history, anomaly.operations, reading_.clock,
                   [&](Clock clock) { return fits(anomaly.minimal, clock, reading_.initial); });
    if (hint) anomaly.hints.push_back(*hint);
  }
  // The value must suit the rest of the history too.
  if (part.steps.size() != 1 || part.lists) return;
  const Value name = part.keys[0].name;
  const bool initial_is_read = any(txns_.steps, [&](const Step& step) {
    const Key& key = txns_.keys[step.key];
    return !step.writes && step.value == key.initial && key.name == name;
  });
  if (!initial_is_read && fits(anomaly.minimal, reading_.clock, part.steps[0].value))
    anomaly.hints.push_back(initial_hint(part.steps[0].value));
}

}  // namespace tsafe::txn
