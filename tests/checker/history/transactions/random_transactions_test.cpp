#include <gtest/gtest.h>

#include <map>
#include <numeric>
#include <random>
#include <sstream>

#include "checker/history/check.h"
#include "checker/history/transactions/decide.h"
#include "tests/checker/history/transactions/brute_force.h"
#include "tests/effort.h"
#include "traces/write_history.h"

namespace tsafe::test {
namespace {

using txn::kLevels;

constexpr int kProcesses = 50;

struct Recipe {
  const char* name;
  bool lists;
  int values;  // Zero for all different.
  bool stamped;
};

// A database that is right, but for stale reads, dirty reads and wrong timestamps at random.
class Generator {
 public:
  Generator(const Recipe& recipe, unsigned seed) : recipe_(recipe), random_(seed) {}

  // A large one has many processes and keys, and is wrong only here and there.
  PlainHistory run(int most) {
    large_ = most > 10;
    history_.lists = recipe_.lists;
    if (one_in(8)) history_.initial = {1};
    draw_calls(2 + below(most - 1));
    const int sloppiness = below(large_ ? 3 : 5);
    std::vector<std::pair<int, int>> order;
    for (int id = 0; id < std::ssize(history_.txns); ++id) {
      const PlainTxn& txn = history_.txns[id];
      order.emplace_back(sloppiness == 4 ? below(20) : txn.call + below(txn.ret - txn.call + 1),
                         id);
    }
    std::sort(order.begin(), order.end());
    for (const auto& [time, id] : order) perform(history_.txns[id], sloppiness);
    return history_;
  }

 private:
  int below(int bound) { return static_cast<int>(random_() % bound); }
  bool one_in(int chances) { return below(chances) == 0; }

  void draw_calls(int size) {
    const int keys = 1 + below(large_ ? 30 : 3);
    std::vector<int> free_from(2 + below(large_ ? kProcesses - 1 : 3));
    for (int time = 0; std::ssize(history_.txns) < size; time += below(3)) {
      const int process = below(static_cast<int>(free_from.size()));
      if (free_from[process] > time) continue;
      PlainTxn& txn = history_.txns.emplace_back(PlainTxn{process, time, time + below(5)});
      free_from[process] = txn.ret;
      txn.outcome = one_in(7) ? Outcome::Info : one_in(12) ? Outcome::Fail : Outcome::Ok;
      for (int step = below(4); step >= 0; --step)
        txn.steps.push_back(
            {one_in(2), below(keys), {recipe_.values == 0 ? ++drawn_ : 1 + below(recipe_.values)}});
    }
  }

  void perform(PlainTxn& txn, int sloppiness) {
    const int now = static_cast<int>(states_.size()) - 1;
    const auto stale = [&] {
      return large_ && !one_in(10) ? now : std::max(0, now - below(large_ ? 12 : 3));
    };
    const int snapshot = sloppiness >= 1 ? stale() : now;
    std::map<int, Cell> own;
    for (PlainStep& step : txn.steps) {
      if (step.writes) {
        own[step.key].push_back(step.value[0]);
        continue;
      }
      const int from = sloppiness >= 2 && one_in(2) ? stale() : snapshot;
      step.value = history_.applied(
          state(own[step.key].empty() || (!large_ && one_in(4)) ? from : now, step.key),
          own[step.key]);
      if (sloppiness == 3 && one_in(4)) corrupt(step.value);
    }
    if (recipe_.stamped) {
      const auto stamp = [&](int state) {
        return 4 * std::max(0, one_in(large_ ? 500 : 12) ? state + below(3) - 1 : state);
      };
      if (!one_in(3) && txn.ok()) txn.read_ts = stamp(!large_ && one_in(8) ? now + 1 : snapshot);
      if (!one_in(txn.ok() && !own.empty() ? 6 : 2)) txn.commit_ts = stamp(now + 1);
    }
    if (txn.ok() || one_in(txn.outcome == Outcome::Info ? 2 : large_ ? 500 : 6)) {
      std::map<int, Cell> next = states_.back();
      for (const auto& [key, written] : own) next[key] = history_.applied(state(now, key), written);
      states_.push_back(next);
    }
  }

  Cell state(int at, int key) {
    return states_[at].contains(key) ? states_[at][key] : history_.initial;
  }

  void corrupt(Cell& cell) {
    const Cell other{1 + below(recipe_.values == 0 ? drawn_ : recipe_.values)};
    if (cell.empty() || one_in(2)) {
      cell = history_.applied(cell, other);
    } else if (one_in(2)) {
      std::swap(cell[below(static_cast<int>(cell.size()))], cell.back());
    } else {
      cell.erase(cell.begin() + below(static_cast<int>(cell.size())));
    }
  }

  Recipe recipe_;
  std::mt19937 random_;
  PlainHistory history_;
  std::vector<std::map<int, Cell>> states_{1};
  int drawn_ = 1;
  bool large_ = false;
};

Value value_of(const Cell& cell, bool list, ValuePool& values) {
  std::vector<Value> items;
  for (const int item : cell) items.push_back(Value::integer(item));
  return items.empty() ? Value::null() : list ? values.list(items) : items[0];
}

History history_of(const PlainHistory& plain) {
  History history{.name = "random", .functions = {"txn"}, .order = Order::Time, .timed = true};
  ValuePool& values = *history.values;
  for (int process = 0; process < kProcesses; ++process)
    history.processes.push_back(Value::integer(process));
  std::uint32_t event = 0;
  const auto moment = [&](int time) { return ++event, Moment{Value::integer(time), event, event}; };
  const auto stamp = [](std::optional<int> time) { return time ? Value::integer(*time) : Value(); };
  for (const PlainTxn& txn : plain.txns) {
    std::vector<Value> steps;
    for (const auto& [writes, key, value] : txn.steps) {
      steps.push_back(
          values.list({Value::word(!writes       ? "r"
                                   : plain.lists ? "append"
                                                 : "w"),
                       Value::integer(key), value_of(value, plain.lists && !writes, values)}));
    }
    if (txn.read_ts || txn.commit_ts)
      history.timestamps.emplace_back(history.operations.size(),
                                      Timestamps{stamp(txn.read_ts), stamp(txn.commit_ts)});
    history.operations.push_back({values.list(steps), txn.ok() ? values.list(steps) : Value::null(),
                                  Value::null(), moment(txn.call), moment(txn.ret),
                                  static_cast<std::uint32_t>(txn.process), 0, txn.outcome});
  }
  return history;
}

std::string text_of(const History& history) {
  std::ostringstream text;
  write_history(history, Order::Time, text);
  return text.str();
}

class RandomTransactions : public testing::TestWithParam<Recipe> {
 protected:
  Judgement judge(History& history, const std::string& level) {
    how_.consistency = level;
    const Subject subject(history, how_, {});
    Judgement judgement;
    EXPECT_NO_THROW(judgement = check(subject, budget_, progress_));
    if (judgement.verdict == Verdict::Ok) {
      EXPECT_EQ(verify(subject, judgement.evidence, budget_).reason, "");
    }
    return judgement;
  }

  // The search for the level itself, with no shortcut through a stronger one.
  Verdict decide_directly(History& history, const txn::Level& level) {
    const Subject subject(history, how_, {});
    const txn::Transactions& txns = *subject.transactions;
    const txn::Finding finding =
        txn::decide(txns, txn::versions_of(txns, budget_), level, {txn::kAnyEffort, budget_});
    if (finding.verdict == Verdict::Ok) {
      EXPECT_EQ(flaw_in(finding.proof, txns, budget_), "");
    }
    return finding.verdict;
  }

  void expect_good_anomalies(Judgement& judgement, const std::string& level) {
    ASSERT_FALSE(judgement.anomalies.empty());
    for (Anomaly& anomaly : judgement.anomalies) {
      EXPECT_TRUE(GetParam().values > 0 || anomaly.type != "no-valid-order");
      for (std::size_t i = 0; i < anomaly.cycle.size(); ++i)
        EXPECT_EQ(anomaly.cycle[i].to, anomaly.cycle[(i + 1) % anomaly.cycle.size()].from);
      const auto recurs_at = [&](const std::string& name) {
        return name != kTimestamps &&
               any(judge(anomaly.minimal, name).anomalies, [&](const Anomaly& other) {
                 return other.type == anomaly.type || GetParam().values > 0 ||
                        other.operations.size() < anomaly.operations.size();
               });
      };
      EXPECT_TRUE(recurs_at(level) || recurs_at(anomaly.breaks)) << anomaly.type << "\n"
                                                                 << text_of(anomaly.minimal);
    }
  }

  // Where a level fails, nothing proves it: no weaker level's proof, and no random one.
  void expect_no_proof(History& history, const txn::Level& level) {
    const Subject subject(history, how_, {});
    const txn::Transactions& txns = *subject.transactions;
    std::vector<txn::Proof> forgeries;
    for (const txn::Level& other : kLevels) {
      const txn::Finding finding =
          txn::decide(txns, txn::versions_of(txns, budget_), other, {txn::kAnyEffort, budget_});
      if (finding.verdict == Verdict::Ok) forgeries.push_back(finding.proof);
    }
    for (int i = 0; i < 8; ++i) {
      std::vector<txn::TxnId>& order = forgeries.emplace_back().order;
      for (txn::TxnId id = 0; id < txns.size(); ++id)
        order.insert(order.end(), std::array{0, 1, 1, 1, 1, 1, 1, 2}[random_() % 8], id);
      if (i % 2 == 0) std::shuffle(order.begin(), order.end(), random_);
    }
    for (txn::Proof& proof : forgeries) {
      proof.level = level;
      while (proof.sources.size() < txns.steps.size())
        proof.sources.push_back(random_() % 3 == 0 ? txn::kNone : random_() % txns.size());
      EXPECT_NE(flaw_in(proof, txns, budget_), "") << testing::PrintToString(proof.order);
    }
  }

  std::mt19937 random_;
  Interpretation how_;
  Budget budget_;
  Progress progress_;
};

TEST_P(RandomTransactions, AgreeWithBruteForceAtEveryLevel) {
  const Recipe& recipe = GetParam();
  const int seeds = scaled(1500);
  std::map<std::string_view, int> held;
  for (int seed = 0; seed < seeds && !HasFailure(); ++seed) {
    const PlainHistory plain = Generator(recipe, seed).run(recipe.stamped ? 4 : 6);
    if (!any(plain.txns, [](const PlainTxn& txn) { return txn.ok(); })) continue;
    History history = history_of(plain);
    how_ = {.workload = recipe.lists ? "list-append" : "rw-register",
            .initial = value_of(plain.initial, recipe.lists, *history.values).json()};
    SCOPED_TRACE("seed " + std::to_string(seed) + ", from " + how_.initial + "\n" +
                 text_of(history));
    const Judgement every = judge(history, "all");
    for (std::size_t i = 0; i < kLevels.size() && !HasFailure(); ++i) {
      const std::string name(kLevels[i].name);
      SCOPED_TRACE(name);
      BruteForce brute(plain, kLevels[i]);
      const bool level_holds = brute.level_holds();
      const bool stamped = any(plain.txns, [](const PlainTxn& txn) {
        return txn.outcome != Outcome::Fail && (txn.read_ts || txn.commit_ts);
      });
      const bool holds = level_holds && (!stamped || brute.stamps_hold(20));
      const Verdict direct = decide_directly(history, kLevels[i]);
      if (direct == Verdict::Unknown && i == 0 && recipe.lists && recipe.values > 0) continue;
      EXPECT_EQ(direct, level_holds ? Verdict::Ok : Verdict::Violation);
      if (!level_holds && !recipe.stamped && seed % 2 == 0) expect_no_proof(history, kLevels[i]);
      Judgement judgement = judge(history, name);
      EXPECT_EQ(judgement.verdict, holds ? Verdict::Ok : Verdict::Violation);
      EXPECT_EQ(every.checks[i].verdict, judgement.verdict);
      if (!holds && !HasFailure()) expect_good_anomalies(judgement, name);
      held[kLevels[i].name] += holds ? 1 : 0;
    }
  }
  if (HasFailure()) return;
  for (const auto& [name, count] : held) {
    EXPECT_GT(count, seeds / 8) << name;
    EXPECT_LT(count, seeds - seeds / 30) << name;
  }
}

// Too large for brute force. But every ok is replayed against the definition, and every violation
// must survive cutting down to a part, by which pruning and windows no longer matter.
TEST_P(RandomTransactions, LargeOnesComeWithEvidenceEitherWay) {
  const Recipe& recipe = GetParam();
  std::map<Verdict, int> verdicts;
  for (int seed = 0; seed < 40 && !HasFailure(); ++seed) {
    const PlainHistory plain = Generator(recipe, seed).run(recipe.values == 0 ? 300 : 25);
    History history = history_of(plain);
    how_ = {.workload = recipe.lists ? "list-append" : "rw-register",
            .initial = value_of(plain.initial, recipe.lists, *history.values).json()};
    for (const txn::Level& level : std::span(kLevels).subspan(1)) {
      const std::string name(level.name);
      SCOPED_TRACE("seed " + std::to_string(seed) + ", " + name);
      Judgement judgement = judge(history, name);
      ++verdicts[judgement.verdict];
      if (!recipe.stamped) {
        EXPECT_EQ(decide_directly(history, level), judgement.verdict);
      }
      if (judgement.verdict != Verdict::Violation) continue;
      expect_good_anomalies(judgement, name);
      EXPECT_LE(judgement.anomalies[0].operations.size(), 25);
    }
  }
  EXPECT_GT(verdicts[Verdict::Ok], 40);
  EXPECT_GT(verdicts[Verdict::Violation], 20);
}

INSTANTIATE_TEST_SUITE_P(Workloads, RandomTransactions,
                         testing::Values(Recipe{"Registers", false, 0, false},
                                         Recipe{"Lists", true, 0, false},
                                         Recipe{"RepeatedWrites", false, 2, false},
                                         Recipe{"RepeatedAppends", true, 2, false},
                                         Recipe{"StampedRegisters", false, 0, true},
                                         Recipe{"StampedLists", true, 0, true},
                                         Recipe{"StampedRepeatedWrites", false, 2, true},
                                         Recipe{"StampedRepeatedAppends", true, 2, true}),
                         [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace tsafe::test
