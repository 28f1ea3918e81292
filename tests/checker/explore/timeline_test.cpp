// Renumbered timestamps against plain integers that are spread out again after each step.
#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "tests/checker/explore/exploring.h"
#include "tests/effort.h"

namespace tsafe::test {
namespace {

constexpr int kSlots = 4;
using Times = std::array<int, kSlots>;

enum class Op { After, AtLeast, Between, TwoAfter, Copy, Later, Reset, Count };

struct Assignment {
  Op op;
  int target, a, b;
};

std::vector<Assignment> random_rules(unsigned seed) {
  std::mt19937 random(seed);
  const auto slot = [&] { return static_cast<int>(random() % kSlots); };
  std::vector<Assignment> rules(2 + random() % 4);
  for (Assignment& rule : rules) {
    rule = {static_cast<Op>(random() % static_cast<int>(Op::Count)), slot(), slot(), slot()};
  }
  return rules;
}

struct Stamps : Model {
  Stamps(std::vector<Assignment> rules, bool judged) : rules(std::move(rules)) {
    always("unsorted", "", [=, this] { return !judged || !(at[0] < at[1] && at[1] < at[2]); });
  }
  void steps() override {
    for (const Assignment& rule : rules) step("rule", "anyone", true, [&] { apply(rule); });
  }
  void apply(const Assignment& rule) {
    const Time a = at[rule.a];
    const Time b = at[rule.b];
    Var<Time>& target = at[rule.target];
    if (rule.op == Op::After || rule.op == Op::TwoAfter) target = choose_time(just_after(a));
    if (rule.op == Op::TwoAfter) at[rule.b] = choose_time(just_after(target));
    if (rule.op == Op::AtLeast) target = choose_time(a);
    if (rule.op == Op::Between) target = choose_time(just_after(a), b);
    if (rule.op == Op::Copy) target = a;
    if (rule.op == Op::Later) target = later(a, b);
    if (rule.op == Op::Reset) target.reset();
  }
  std::vector<Assignment> rules;
  Array<int, Var<Time>> at{"at", All<int>(kSlots)};
};

constexpr int kSpread = 3;  // Room for two new timestamps in each gap.

Times spread(Times times) {
  std::set<int> values(times.begin(), times.end());
  values.insert(0);
  for (int& time : times) time = kSpread * std::distance(values.begin(), values.find(time));
  return times;
}

std::set<Times> naive_successors(const std::vector<Assignment>& rules, const Times& times,
                                 int top) {
  std::set<Times> result;
  for (const auto& [op, target, i, j] : rules) {
    const int a = times[i];
    const int b = times[j];
    for (int x = 0; x <= top; ++x) {
      const std::array allowed{x > a, x >= a, x > a && x <= b, x > a, x == a, x == std::max(a, b),
                               x == 0};
      if (!allowed[static_cast<int>(op)]) continue;
      Times next = times;
      next[target] = x;
      if (op != Op::TwoAfter) result.insert(next);
      for (next[j] = x + 1; op == Op::TwoAfter && next[j] <= top; ++next[j]) result.insert(next);
    }
  }
  return result;
}

TEST(Timeline, ReachesExactlyTheOrdersThatIntegersDo) {
  std::size_t most = 0;
  for (int seed = 0; seed < 300; ++seed) {
    const std::vector<Assignment> rules = random_rules(seed);
    std::set<Times> seen{{}};
    for (std::vector<Times> queue{{}}; !queue.empty();) {
      const Times times = queue.back();
      queue.pop_back();
      for (const Times& next : naive_successors(rules, times, kSpread * (kSlots + 1))) {
        if (seen.insert(spread(next)).second) queue.push_back(spread(next));
      }
    }
    ASSERT_EQ(explored(type_of<Stamps>(rules, false)).states, seen.size()) << seed;
    most = std::max(most, seen.size());
  }
  EXPECT_EQ(most, 150);  // Every order of four timestamps and the origin.
}

TEST(Timeline, ConcreteTimesMakeALegalRunOfIntegers) {
  int steps = 0;
  for (int seed = 0; seed < scaled(600); ++seed) {
    const std::vector<Assignment> rules = random_rules(seed);
    const auto trace = explored(type_of<Stamps>(rules, true)).properties[0].trace;
    if (!trace) continue;
    Times times{};
    for (const TraceStep& step : trace->steps) {
      const std::set<Times> allowed = naive_successors(rules, times, 30);
      for (const Change& change : step.changes)
        times[change.variable[3] - '0'] = std::stoi(change.after);
      ASSERT_TRUE(allowed.contains(times)) << seed;
      ++steps;
    }
    ASSERT_TRUE(times[0] < times[1] && times[1] < times[2]) << seed;
  }
  EXPECT_GT(steps, scaled(200));
}

TEST(Timeline, NeedingMoreTimestampsThanDeclaredIsAnError) {
  struct Cramped : Stamps {
    Cramped() : Stamps({{Op::After, 0, 3, 0}, {Op::After, 1, 0, 0}, {Op::After, 2, 1, 0}}, false) {
      timestamps_at_most(1);
    }
  };
  EXPECT_THAT(error_of([] { explored(type_of<Cramped>()); }),
              ::testing::HasSubstr("more distinct timestamps"));
}

}  // namespace
}  // namespace tsafe::test
