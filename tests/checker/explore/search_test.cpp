#include <atomic>

#include "tests/checker/explore/exploring.h"

namespace tsafe::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

// A grid of side^dimensions states. `spare` widens each variable.
struct Grid : Model {
  Grid(int dimensions, int side, int spare = 0, int needle = -1)
      : axes(dimensions), side(side), at("at", axes, Range{-spare, side - 1}) {
    for (const int axis : axes) at[axis] = 0;
    always("no-needle", "", [=, this] {
      return !all(axes, [&](int axis) { return at[axis] == needle + axis % 2; });
    });
  }
  void steps() override {
    for (const int axis : axes) step("move", "walker", at[axis] + 1 < side, [&] { at[axis] += 1; });
  }
  All<int> axes;
  int side;
  Array<int, Var<int>> at;
};

TEST(Search, StoresStatesOfAnyWidthExactlyThroughManyGrowths) {
  for (const int spare : {0, 1000, 1 << 30}) {
    for (const int threads : {1, 2, 8}) {
      const Exploration result =
          explored(type_of<Grid>(6, 8, spare), {.limits = {.threads = threads}});
      EXPECT_EQ(result.states, 262144);
      EXPECT_EQ(result.transitions, 6 * 7 * 32768);
      EXPECT_EQ(result.depth, 42);
      EXPECT_TRUE(result.exhaustive());
    }
  }
}

TEST(Search, UsesEveryBitOfAWord) {
  EXPECT_EQ(explored(type_of<Grid>(4, 4, (1 << 16) - 4)).states, 256);
}

// In turn: wide states, tags of three bits and of seven, and a search that is deeper than tags go.
TEST(Search, RetracesLevelsThatItHasDiscarded) {
  for (const ModelType& type :
       {type_of<Grid>(6, 10, 1 << 30, 6), type_of<Grid>(2, 900, 1 << 28, 600),
        type_of<Grid>(7, 7, 200, 4), type_of<Grid>(3, 100, 0, 90)}) {
    const Exploration result = explored(type);
    EXPECT_EQ(result.verdict, Verdict::Violation);
    EXPECT_GT(result.states, 600'000);
    expect_same(result, explored(type, {.options = {.compression = false}}));
  }
}

TEST(Search, NoRaceHidesTheOneBadState) {
  const ModelType type = type_of<Grid>(6, 8, 0, 3);
  const Exploration alone = explored(type, {.limits = {.threads = 1}});
  ASSERT_EQ(alone.properties[0].trace->steps.size(), 21);
  for (int repeat = 0; repeat < 20; ++repeat) {
    const Exploration result = explored(type, {.limits = {.threads = 8}});
    ASSERT_EQ(result.properties[0].trace, alone.properties[0].trace);
    ASSERT_EQ(result.states, alone.states);
    ASSERT_EQ(result.firings, alone.firings);
  }
}

TEST(Search, ALimitDoesNotLoseAnEarlierViolation) {
  struct Endless : Grid {
    Endless() : Grid(12, 30, 0, 0) {
      always("true", "", [] { return true; });
    }
  };
  const Exploration result =
      explored(type_of<Endless>(), {.options = {.keep_going = true}, .limits = {.seconds = 2}});
  EXPECT_EQ(result.stop, Stop::TimeLimit);
  EXPECT_EQ(result.verdict, Verdict::Violation);
}

TEST(Search, ACoarseFormThatRandomRunsRefuteIsNotBelieved) {
  struct Lazy : Grid {
    Lazy() : Grid(6, 8, 0, -2) {
      always("short", "", [this] { return at[0] + at[1] + at[2] < 20; });
    }
    void steps() override {
      if (!coarse) Grid::steps();
    }
    bool coarse = coarsened();
  };
  EXPECT_EQ(explored(type_of<Lazy>()).verdict, Verdict::Violation);
}

struct Burst : Model {
  Burst() {
    always("true", "", [] { return true; });
  }
  void steps() override {
    step("pick", "anyone", value == 0, [&] { value = choose(1000) * 200 + choose(200); });
  }
  Var<int> value{"value", Range{0, 199999}};
};

TEST(Search, OneStateMayHaveMoreSuccessorsThanTheTableHolds) {
  EXPECT_EQ(explored(type_of<Burst>()).states, 200000);
}

// So many that some have the same 32 bits of hash.
TEST(Search, TellsTheValuesOfAPartApartExactly) {
  struct Wide : Burst {
    Array<int, Var<int>> padding{"padding", All<int>(3), Range{0, 1 << 29}};
  };
  EXPECT_EQ(explored(type_of<Wide>()).states, 200000);
}

TEST(Search, RefusesAStepWithEndlessAlternatives) {
  struct Flood : Burst {
    void steps() override {
      step("pick", "anyone", true, [&] { value = (choose(1 << 30) + choose(1 << 30)) % 2; });
    }
  };
  EXPECT_THAT(error_of([] { explored(type_of<Flood>()); }),
              HasSubstr("over a million alternatives"));
}

struct Counter : Model {
  explicit Counter(int last) : last(last) {
    always("below-2", "", [this] { return count < 2 || broken("it got to {}.", count); });
    always("even-or-1", "", [this] { return count != 2 && count != 3; });
    always("below-4", "", [this] { return count < 4; });
    always("natural", "", [this] { return count >= 0; });
    reachable("one", "", true, [this] { return count == 1; });
    reachable("nine", "", true, [this] { return count == 9; });
    reachable("ruled-out", "", false, [] { return false; });
  }
  void steps() override {
    step("add", "counter", count < last, [&] { count += 1; });
    step("idle", "counter", true, [] {});
    step("never", "counter", false, [] {});
    step("dropped", "counter", true, [&] {
      unreached.reach();
      count = 0;
      require(false);
    });
  }
  int last;
  Var<int> count{"count", Range{0, 5}};
  Milestone unreached{"unreached", "", true};
};

std::vector<Verdict> verdicts(const Exploration& result) {
  std::vector<Verdict> list;
  for (const PropertyResult& each : result.properties) list.push_back(each.verdict);
  return list;
}

using enum Verdict;

TEST(Search, ReportsEveryPropertyViolatedInTheFirstBadLevelAndLeavesTheRestUndecided) {
  const Exploration result = explored(type_of<Counter>(5));
  EXPECT_THAT(verdicts(result),
              ElementsAre(Violation, Violation, Unknown, Unknown, Unknown, Ok, Unknown));
  EXPECT_EQ(result.properties[0].trace->explanation, "It got to 2.");
  EXPECT_THAT(result.properties[0].trace->steps[1].changes, ElementsAre(Change{"count", "1", "2"}));
  EXPECT_EQ(result.states, 3);
  EXPECT_FALSE(result.exhaustive());
}

TEST(Search, KeepsGoingOnRequest) {
  EXPECT_THAT(verdicts(explored(type_of<Counter>(5), {.options = {.keep_going = true}})),
              ElementsAre(Violation, Violation, Violation, Ok, Unknown, Ok, Unknown));
}

TEST(Search, AnUnmetReachablePropertyMakesTheRunUnknown) {
  const Exploration result = explored(type_of<Counter>(1));
  EXPECT_EQ(result.verdict, Unknown);
  EXPECT_EQ(property(result, "nine").reason, "no run reaches it");
  EXPECT_EQ(property(result, "unreached").verdict, Unknown);
  EXPECT_EQ(property(result, "one").depth, 1);
}

TEST(Search, JudgesOnlyTheNamedProperties) {
  const Exploration result =
      explored(type_of<Counter>(5), {.options = {.properties = {"natural"}}});
  EXPECT_EQ(result.verdict, Ok);
  EXPECT_THAT(result.firings,
              ElementsAre(Pair("add", 5), Pair("dropped", 0), Pair("idle", 6), Pair("never", 0)));
  EXPECT_EQ(result.transitions, 11);
}

TEST(Search, AValueOutOfRangeIsAnErrorThatNamesTheVariable) {
  EXPECT_THAT(
      error_of([] { explored(type_of<Counter>(6), {.options = {.properties = {"natural"}}}); }),
      HasSubstr("count cannot hold 6: it ranges from 0 to 5"));
}

struct Empty : Model {
  void steps() override {}
};

TEST(Search, NothingToJudgeIsUnknown) { EXPECT_EQ(explored(type_of<Empty>()).verdict, Unknown); }

struct Forgetful : Model {
  explicit Forgetful(bool reads_it) : reads_it(reads_it) {
    always("true", "", [] { return true; });
    forget([this] { secret.reset(); });
  }
  void steps() override {
    step("pick", "anyone", stage == 0, [&] {
      secret = choose(4);
      stage = 1;
    });
    step("tell", "anyone", stage == 1 && (!reads_it || secret == 3), [&] { stage = 2; });
  }
  bool reads_it;
  Var<int> stage{"stage", Range{0, 2}};
  Var<int> secret{"secret", Range{0, 3}};
};

TEST(Search, ForgetsDeadValues) {
  EXPECT_EQ(explored(type_of<Forgetful>(false)).states, 3);
  EXPECT_EQ(explored(type_of<Forgetful>(false), {.reductions = kUnreduced}).states, 9);
}

TEST(Search, ForgettingALiveValueIsNotOk) {
  EXPECT_THAT(error_of([] { explored(type_of<Forgetful>(true)); }), HasSubstr("forgets a value"));
}

TEST(Search, EachLimitEndsWithUnknownAndTheCountsSoFar) {
  const std::atomic<bool> interrupted = true;
  const std::vector<std::pair<Limits, Stop>> cases{{{.seconds = 0.05}, Stop::TimeLimit},
                                                   {{.bytes = 1}, Stop::MemoryLimit},
                                                   {{.interrupt = &interrupted}, Stop::Interrupt}};
  for (const auto& [limits, stop] : cases) {
    const Exploration result = explored(type_of<Grid>(12, 8), {.limits = limits});
    EXPECT_EQ(result.verdict, Unknown);
    EXPECT_EQ(result.properties[0].verdict, Unknown);
    EXPECT_EQ(result.stop, stop);
    EXPECT_EQ(result.states > 0, stop != Stop::MemoryLimit);
  }
}

}  // namespace
}  // namespace tsafe::test
