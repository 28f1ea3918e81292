#include "checker/history/check.h"

#include "checker/history/linearizability.h"
#include "checker/history/transactions/bank.h"
#include "checker/history/transactions/isolation.h"

namespace tsafe {
namespace {

const Judgement kNothing{.reason = "no operation succeeded, so there is nothing to judge"};

bool has_success(const Subject& subject) {
  return any(subject.history.operations,
             [](const Operation& operation) { return operation.known(); });
}

}  // namespace

Judgement check(const Subject& subject, const Budget& budget, Progress& progress, Tuning tuning) {
  if (!has_success(subject)) return kNothing;
  if (subject.workload) return check_objects(subject, budget, progress, tuning);
  progress.start("checking", "");
  if (!subject.transactions) return txn::check_bank(subject.history, subject.total, budget);
  return txn::check(*subject.transactions, subject.reading,
                    txn::level_named(subject.chosen.consistency), subject.every_level, budget);
}

Judgement verify(const Subject& subject, const Evidence& evidence, const Budget& budget) {
  if (!has_success(subject)) return kNothing;
  // A bank's invariants need no order.
  if (!subject.workload && !subject.transactions)
    return txn::check_bank(subject.history, subject.total, budget);
  const std::string flaw = subject.workload
                               ? flaw_in_calls(subject, evidence.calls)
                               : txn::flaw_in(evidence, *subject.transactions,
                                              txn::level_named(subject.chosen.consistency), budget);
  if (!flaw.empty()) return {Verdict::Violation, "the witness is wrong: " + flaw};
  Judgement result{.verdict = Verdict::Ok, .keys_linearizable = subject.parts.size()};
  result.checks = {{subject.workload ? kLinearizability : subject.chosen.consistency, Verdict::Ok}};
  if (subject.transactions && subject.transactions->stamps > 0)
    result.checks.push_back({kTimestamps, Verdict::Ok});
  return result;
}

}  // namespace tsafe
