// Each checker is the other's judge: models write histories, and the history checker reads them.
#include <regex>

#include "tests/cli/running.h"
#include "tests/effort.h"

namespace tsafe::test {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

class CorrectModel : public testing::TestWithParam<const char*> {};

TEST_P(CorrectModel, GivesHistoriesThatPassAndTracesThatReplay) {
  const Scratch scratch;
  const std::string model = GetParam();
  const std::string level =
      model.ends_with("--stale-reads") ? "serializable" : "strict-serializable";
  int committed = 0;
  for (int seed = 0; seed < scaled(500) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::vector<std::string> more{"--seed", std::to_string(seed), "--history-out",
                                  scratch.path("h")};
    if (seed % 25 == 0) more.insert(more.end(), {"--trace-out", scratch.path("t")});
    ASSERT_EQ(tsafe("simulate --quiet --runs 1 --depth 400 " + model, more).code, 0);
    const Ran checked =
        tsafe("check --quiet --require-timestamps --consistency " + level, {scratch.path("h")});
    EXPECT_THAT(checked.out, testing::AnyOf(StartsWith("ok"), HasSubstr("no operation succeeded")));
    std::ifstream history(scratch.path("h"));
    for (std::string line; std::getline(history, line);)
      committed += line.find("commit_ts") != std::string::npos ? 1 : 0;
    if (seed % 25 == 0) {
      EXPECT_THAT(tsafe("replay --quiet", {scratch.path("t")}).out, StartsWith("ok"));
    }
  }
  EXPECT_GT(committed, scaled(250));
}

INSTANTIATE_TEST_SUITE_P(
    Loop, CorrectModel,
    testing::Values(
        "spanner --writers 6 --readers 6 --shards 3 --keys 4 --crashes 3",
        "spanner --writers 3 --readers 3 --replicas 3 --kills 2 --partitions 1 --unreduced",
        "spanner --writers 3 --readers 3 --epsilon 2 --horizon 60",
        "spanner --writers 3 --readers 3 --stale-reads",
        "tso --writers 6 --readers 6 --shards 3 --keys 4 --crashes 3",
        "tso --writers 3 --readers 3 --stale-reads"));

class VisibleBug : public testing::TestWithParam<const char*> {};

TEST_P(VisibleBug, GivesAHistoryThatFailsAndATraceThatReplays) {
  const Scratch scratch;
  const std::string run = GetParam();
  const std::string larger = std::regex_replace(run, std::regex(" --(writers|readers) \\d"), "");
  for (const std::string& command : {"explore --safety-only " + run,
                                     "simulate --runs 200000 --writers 4 --readers 4 " + larger}) {
    SCOPED_TRACE(command);
    ASSERT_EQ(tsafe(command + " --quiet",
                    {"--history-out", scratch.path("h"), "--trace-out", scratch.path("t")})
                  .code,
              1);
    EXPECT_EQ(tsafe("check", {scratch.path("h")}).code, 1);
    const Ran replayed = tsafe("replay --quiet", {scratch.path("t")});
    EXPECT_EQ(replayed.code, 1);
    EXPECT_THAT(replayed.out, HasSubstr("is violated"));
    std::ifstream trace(scratch.path("t"));
    EXPECT_LT(std::count(std::istreambuf_iterator<char>(trace), {}, '\n'), 45);
  }
}

INSTANTIATE_TEST_SUITE_P(
    Loop, VisibleBug,
    testing::Values(
        "spanner --bug no-lock-check --shards 1 --writers 2 --readers 0",
        "spanner --bug no-relock --shards 1 --writers 2 --readers 0",
        "spanner --bug unlogged-prepare", "spanner --bug participant-timeout",
        "spanner --bug unlogged-decision", "spanner --bug no-start-rule --writers 2 --readers 0",
        "spanner --bug commit-below-prepare", "spanner --bug no-commit-wait",
        "spanner --bug ack-only-wait --readers 2 --crashes 0", "spanner --bug read-at-earliest",
        "spanner --bug own-clock", "spanner --bug no-t1", "spanner --bug no-t2",
        "spanner --bug no-t3",
        "spanner --bug highest-commit --keys 3 --writers 2 --replicas 1 --crashes 0 --access blind",
        "spanner --bug no-lease-wait", "spanner --bug deposed-promise",
        "spanner --bug log-holes --shards 1 --writers 2", "spanner --bug clock-slow",
        "spanner --bug clock-fast", "tso --crashes 0 --bug early-commit-ts",
        "tso --shards 1 --writers 2 --bug oracle-forgets"));

TEST(Loop, ALostWriteIsInvisibleWithoutAReader) {
  const Scratch scratch;
  ASSERT_EQ(tsafe("explore spanner --bug unlogged-decision --readers 0 --history-out",
                  {scratch.path("h")})
                .code,
            1);
  EXPECT_EQ(tsafe("check", {scratch.path("h")}).code, 0);
  EXPECT_THAT(tsafe("explore 2pc --history-out", {scratch.path("h")}).err,
              HasSubstr("has no clients"));
}

TEST(Simulate, DependsOnTheSeedAndNotOnThreads) {
  const auto report = [](const std::string& options) {
    const std::string out =
        tsafe("simulate 2pc --participants 5 --transactions 6 --crashes 3 --bug no-relock " +
              options)
            .out;
    return out.substr(0, out.rfind(','));
  };
  EXPECT_THAT(report("--threads 1"), HasSubstr("lock-exclusion is violated after"));
  EXPECT_EQ(report("--threads 1"), report("--threads 4"));
  EXPECT_NE(report("--seed 1"), report("--seed 5000"));
}

TEST(Simulate, NeverSaysOk) {
  const Ran clean = tsafe("simulate 3pc --kills 1 --runs 50 --json");
  EXPECT_EQ(clean.code, 0);
  EXPECT_THAT(clean.out, testing::AllOf(StartsWith(R"({"verdict":"no-violation-found")"),
                                        testing::Not(HasSubstr("\"ok\""))));
  EXPECT_EQ(tsafe("simulate 2pc --runs 1000000000 --time-limit 0.1").code, 3);
  EXPECT_THAT(tsafe("simulate 2pc --property termination").err,
              HasSubstr("cannot be judged by sampling"));
  const Scratch scratch;
  const std::string suite =
      "[[run]]\nsimulate = '2pc'\nbug = 'participant-timeout'\nviolates = 'atomicity'\nwithout-bug "
      "= 'holds'\n";
  EXPECT_THAT(tsafe("suite", {scratch.file("suite.toml", suite)}).out,
              testing::AllOf(HasSubstr("holds (sampled)"), HasSubstr("2 passed")));
}

}  // namespace
}  // namespace tsafe::test
