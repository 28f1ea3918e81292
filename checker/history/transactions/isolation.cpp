#include "checker/history/transactions/isolation.h"

#include <fmt/format.h>

#include <map>
#include <stdexcept>

#include "checker/history/transactions/anomalies.h"

namespace tsafe::txn {
namespace {

// For a search that is worth a try, but that the verdict can do without.
constexpr Effort kSomeEffort = 300;

Evidence evidence_of(const Transactions& txns, const Proof& proof,
                     const std::vector<Placement>& placements) {
  const auto call = [&](TxnId txn) { return txn == kNone ? 0 : txns[txn].operation->call.event; };
  Evidence evidence{.level = std::string(proof.level.name)};
  evidence.calls.reserve(proof.order.size());
  for (const TxnId txn : proof.order) evidence.calls.push_back(call(txn));
  for (std::size_t step = 0; step < proof.sources.size(); ++step) {
    if (txns.steps[step].reads_others()) evidence.sources.push_back(call(proof.sources[step]));
  }
  for (const auto& [txn, slot] : placements)
    evidence.placements.insert(evidence.placements.end(), {call(txn), slot});
  return evidence;
}

class Judge {
 public:
  Judge(const Transactions& txns, const Reading& reading, const Level& main, const Budget& budget)
      : anomalies(txns, reading, budget), txns_(txns), main_(main), budget_(budget) {}

  [[nodiscard]] Verdict verdict(const Level& level) const {
    if (anomalies.refute(level) ||
        any(stamps_refuted_, [&](const Level& refuted) { return level.implies(refuted); }))
      return Verdict::Violation;
    return any(held_, [&](const Level& held) { return held.implies(level); }) ? Verdict::Ok
                                                                              : Verdict::Unknown;
  }

  [[nodiscard]] bool fails_only_stamps(const Level& level) const {
    return verdict(level) == Verdict::Violation &&
           any(isolated_, [&](const Level& held) { return held.implies(level); });
  }

  [[nodiscard]] Verdict verdict_of_stamps(const Level& level) const {
    const auto found = stamps_.find(rules_of(level));
    return found == stamps_.end() ? Verdict::Unknown : found->second.verdict;
  }

  void judge(const Level& level, Effort effort) {
    if (verdict(level) != Verdict::Unknown) return;
    const Finding& stamps = judge_stamps(level, effort);
    const bool moot = stamps.verdict == Verdict::Violation;
    const Finding finding = find(level, stamps.proof, moot ? kSomeEffort : effort);
    if (finding.verdict == Verdict::Violation) anomalies.add(level, versions(), finding);
    if (finding.verdict == Verdict::Ok) isolated_.push_back(level);
    if (finding.verdict != Verdict::Ok || stamps.verdict != Verdict::Ok) return;
    held_.push_back(level);
    if (level.implies(main_)) evidence = evidence_of(txns_, finding.proof, stamps.placements);
  }

  Anomalies anomalies;
  Evidence evidence;

 private:
  // All that the timestamps' rules depend on.
  static std::pair<bool, bool> rules_of(const Level& level) {
    return {level.isolation == Isolation::Serial, level.precedence == Precedence::RealTime};
  }

  const Finding& judge_stamps(const Level& level, Effort effort) {
    Finding& finding = stamps_[rules_of(level)];
    const bool fresh = finding.verdict == Verdict::Unknown;
    if (fresh)
      finding =
          txns_.stamps == 0 ? Finding{Verdict::Ok} : decide_stamps(txns_, level, {effort, budget_});
    if (finding.verdict != Verdict::Violation) return finding;
    stamps_refuted_.push_back(level);
    if (fresh) anomalies.add_of_stamps(level, finding);
    return finding;
  }

  const Versions& versions() {
    if (!versions_) versions_ = versions_of(txns_, budget_);
    return *versions_;
  }

  Finding find(const Level& level, Proof by_stamps, Effort effort) {
    if (!by_stamps.order.empty()) {
      by_stamps.level = level_with(by_stamps.level.isolation, level.precedence);
      if (flaw_in(by_stamps, txns_, budget_).empty()) return {Verdict::Ok, std::move(by_stamps)};
    }
    if (level.isolation > Isolation::Uncommitted && versions().repeats) {
      Proof plain{level_with(Isolation::Serial, level.precedence), likely_order(txns_)};
      if (flaw_in(plain, txns_, budget_).empty()) return {Verdict::Ok, std::move(plain)};
    }
    std::vector<TxnId> hint = commits_in(by_stamps.order);
    for (const Level& stronger : shortcuts_to(level)) {
      Finding finding = verified(stronger, {kSomeEffort, budget_, hint});
      if (finding.verdict == Verdict::Ok) return finding;
    }
    // Without a clock, sessions are the best guide to the order, even where the level ignores them.
    const bool guided = txns_.knows == Precedence::Session &&
                        level.precedence == Precedence::None && chooses(level);
    for (const Isolation weaker : {Isolation::Snapshot, Isolation::Committed}) {
      if (!guided || !hint.empty() || weaker >= level.isolation) continue;
      hint = commits_in(
          decide(txns_, versions(), level_with(weaker, Precedence::Session), {kSomeEffort, budget_})
              .proof.order);
    }
    return verified(level, {effort, budget_, hint});
  }

  [[nodiscard]] std::vector<TxnId> commits_in(const std::vector<TxnId>& order) const {
    std::vector<bool> listed(txns_.size());
    std::vector<TxnId> commits;
    std::copy_if(order.rbegin(), order.rend(), std::back_inserter(commits),
                 [&](TxnId txn) { return !listed[txn] && (listed[txn] = true); });
    return {commits.rbegin(), commits.rend()};
  }

  // Whether deciding the level takes more than sorting.
  bool chooses(const Level& level) {
    return (level.isolation >= Isolation::Snapshot && !txns_.lists) ||
           (level.isolation > Isolation::Uncommitted && versions().repeats);
  }

  // More precedence leaves fewer choices, so a stronger level is often the easier to prove.
  std::vector<Level> shortcuts_to(const Level& level) {
    if (!chooses(level)) return {};
    std::vector<Level> levels;
    for (const Precedence precedence : {Precedence::RealTime, Precedence::Session}) {
      const Level other = level_with(std::max(level.isolation, Isolation::Snapshot), precedence);
      const bool is_itself = level.implies(other);
      if (other.implies(level) && !is_itself && txns_.supports(other) && !anomalies.refute(other) &&
          (precedence == Precedence::RealTime || level.isolation >= Isolation::Snapshot))
        levels.push_back(other);
    }
    return levels;
  }

  Finding verified(const Level& level, const Attempt& attempt) {
    Finding finding = decide(txns_, versions(), level, attempt);
    if (finding.verdict != Verdict::Ok) return finding;
    const std::string flaw = flaw_in(finding.proof, txns_, budget_);
    if (!flaw.empty()) throw std::logic_error("the search and the definition disagree: " + flaw);
    return finding;
  }

  const Transactions& txns_;
  Level main_;
  const Budget& budget_;
  std::optional<Versions> versions_;
  std::map<std::pair<bool, bool>, Finding> stamps_;
  std::vector<Level> held_;
  std::vector<Level> isolated_;  // These hold, the timestamps aside.
  std::vector<Level> stamps_refuted_;
};

}  // namespace

Judgement check(const Transactions& txns, const Reading& reading, const Level& level,
                bool every_level, const Budget& budget) {
  std::vector<Level> levels;
  for (const Level& other : kLevels) {
    if (every_level ? txns.supports(other) : other.name == level.name) levels.push_back(other);
  }
  Judge judge(txns, reading, level, budget);
  Judgement result;
  result.stop = stop_in([&] {
    // One hard level must not keep the others from a verdict.
    if (every_level) {
      for (auto other = levels.rbegin(); other != levels.rend(); ++other)
        judge.judge(*other, kSomeEffort);
    }
    judge.judge(level, kAnyEffort);
    for (const Level& other : levels) {
      if (other.name != level.name) judge.judge(other, kAnyEffort);
    }
  });

  const auto holds = [&](const Level& other) { return judge.verdict(other) == Verdict::Ok; };
  for (const Level& one : levels) {
    result.checks.push_back(
        {std::string(one.name), judge.verdict(one), judge.fails_only_stamps(one)});
    if (every_level && holds(one) &&
        !any(std::span(&one + 1, levels.data() + levels.size()),
             [&](const Level& other) { return holds(other) && other.implies(one); }))
      result.strongest.emplace_back(one.name);
  }
  if (txns.stamps > 0) result.checks.push_back({kTimestamps, judge.verdict_of_stamps(level)});
  result.verdict = judge.verdict(level);
  result.anomalies = std::move(judge.anomalies.found);
  result.evidence = std::move(judge.evidence);
  if (result.verdict == Verdict::Unknown) {
    result.reason = result.stop
                        ? fmt::format("the {} ended the search for an order of {} transactions",
                                      name_of(*result.stop), txns.size())
                        : "a value that reads show was appended both by a transaction that "
                          "committed and by one that may not have; record unique values";
  }
  return result;
}

std::string flaw_in(const Evidence& evidence, const Transactions& txns, const Level& level,
                    const Budget& budget) {
  std::string flaw;
  const auto txn_of = [&](std::uint32_t event) -> TxnId {
    const Operation* const operation = txns.history->called_at(event);
    if (operation == nullptr) flaw = fmt::format("event {} of the history is not a call", event);
    return operation == nullptr ? 0 : operation - txns.history->operations.data();
  };
  Proof proof{level_named(evidence.level)};
  if (!proof.level.implies(level) || !txns.supports(proof.level))
    return fmt::format("an order for {} does not show {} here", proof.level.name, level.name);
  for (const std::uint32_t event : evidence.calls) proof.order.push_back(txn_of(event));
  auto source = evidence.sources.begin();
  for (const Step& step : txns.steps) {
    const std::uint32_t event =
        step.reads_others() && source != evidence.sources.end() ? *source++ : 0;
    proof.sources.push_back(event == 0 ? kNone : txn_of(event));
  }
  std::vector<Placement> placements;
  for (std::size_t i = 0; i + 1 < evidence.placements.size(); i += 2)
    placements.push_back({txn_of(evidence.placements[i]), evidence.placements[i + 1]});
  if (flaw.empty()) flaw = flaw_in(proof, txns, budget);
  if (!flaw.empty() || txns.stamps == 0) return flaw;
  const std::optional<StampFlaw> wrong = StampSweep(txns, level, placements).flaw();
  return wrong ? fmt::format("the transaction called on line {} does not agree with the timestamps",
                             txns[wrong->txn].operation->call.line)
               : "";
}

}  // namespace tsafe::txn
