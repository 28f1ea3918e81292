// Turns a failed search into a few minimal anomalies, the gravest first.
#pragma once

#include "checker/history/judgement.h"
#include "checker/history/transactions/decide.h"

namespace tsafe::txn {

class Anomalies {
 public:
  Anomalies(const Transactions& txns, const Reading& reading, const Budget& budget)
      : txns_(txns), reading_(reading), budget_(budget) {}

  void add(const Level& level, const Versions& versions, const Finding& finding);
  void add_of_stamps(const Level& level, const Finding& finding);

  // Whether one of them shows that the level fails.
  [[nodiscard]] bool refute(const Level& level) const;

  std::vector<Anomaly> found;  // One of each type.

 private:
  void add_graver(const Level& level, const Transactions& txns, const Versions& versions);
  void add_cores(const Level& level, const Transactions& txns, const Finding& finding);
  void add_hints(const Level& level, const Transactions& part, Anomaly& anomaly) const;
  [[nodiscard]] bool is_new(const Anomaly& anomaly) const;
  [[nodiscard]] Verdict verdict_on(const Transactions& part, const Level& level) const;

  const Transactions& txns_;
  const Reading& reading_;
  const Budget& budget_;
  std::vector<Level> refuted_;
};

}  // namespace tsafe::txn
