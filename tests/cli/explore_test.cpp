#include "tests/cli/running.h"

namespace tsafe::test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::StartsWith;

TEST(Explore, ProvesSpannerAndEveryActionFires) {
  const Ran ran = tsafe("explore spanner --json");
  EXPECT_EQ(ran.code, 0);
  EXPECT_THAT(ran.out,
              AllOf(StartsWith(R"({"verdict":"ok")"), HasSubstr(R"("exhaustive":true)"),
                    HasSubstr(R"({"name":"writes-finish","kind":"liveness","verdict":"ok"})")));
  EXPECT_THAT(ran.out.substr(ran.out.find("actions")), Not(HasSubstr(":0")));
}

TEST(Explore, TellsTheShortestRunThatBreaksExternalConsistency) {
  const Ran ran = tsafe("explore spanner --bug no-commit-wait");
  EXPECT_EQ(ran.code, 1);
  EXPECT_THAT(ran.out, AllOf(HasSubstr("external-consistency is violated after 6 steps"),
                             ContainsRegex("time +actor +step"),
                             ContainsRegex("5 +reader 1 +begins; TT.now\\(\\) = \\[5, 7\\]"),
                             HasSubstr("Writer 1 was acknowledged at time 4, before reader 1 began "
                                       "at time 5, yet reader 1 did not see its write of")));
}

TEST(Explore, SaysWhoWaitsForWhat) {
  EXPECT_THAT(tsafe("explore 2pc --kills 1").out,
              AllOf(HasSubstr("termination is violated: the run is stuck after 5 steps"),
                    HasSubstr("waiting for the outcome: the coordinator is dead.")));
}

TEST(Explore, SaysWhatItLeftOut) {
  EXPECT_THAT(tsafe("explore 2pc --safety-only").out, ContainsRegex("termination +skipped"));
  EXPECT_THAT(tsafe("explore 2pc --kills 1").out, HasSubstr("never fired: take-over"));
  const Ran bounded = tsafe("explore spanner --shards 1 --epsilon 1 --json");
  EXPECT_EQ(bounded.code, 0);
  EXPECT_THAT(bounded.out,
              AllOf(HasSubstr(R"("exhaustive":false)"), HasSubstr(R"("skipped":true)")));
}

TEST(Explore, BadRequestsExitWithTwoAndNameTheChoices) {
  for (const auto& [command, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "name a command"},
           {"explor spanner", "choose from models, explore"},
           {"explore", "name a model: 1pc, 2pc"},
           {"explore spaner --shards 1", "unknown model 'spaner'; choose from 1pc, 2pc"},
           {"models spaner", "choose from 1pc, 2pc"},
           {"explore spanner --bug nope", "no-commit-wait"},
           {"explore 1pc --bug nope", "there are none"},
           {"explore 2pc --property nope", "choose from atomicity"},
           {"explore 2pc --property termination --safety-only", "cannot be judged"},
           {"explore spanner --property wound", "these options rule it out"},
           {"explore spanner --shards 0", "choose 1 to 8"},
           {"explore spanner --shards 99999999999", "choose 1 to 8"},
           {"explore spanner --shards 1.5", "choose 1 to 8"},
           {"explore spanner --shard 1", "--shards"},
           {"explore spanner --access all", "choose any or blind"},
           {"explore spanner --horizon 3", "needs a number for --epsilon"},
           {"explore two-phase --participants 65", "choose 1 to 64"},
           {"explore 2pc --participants 32 --partitions 1", "at most 12 participants"},
           {"explore 2pc extra", "unknown argument 'extra'"},
           {"explore 2pc --threads 0", "--threads"},
           {"explore 2pc --time-limit nan", "--time-limit"},
           {"explore 2pc --memory-limit lots", "--memory-limit"},
           {"explore 2pc --memory-limit 0", "--memory-limit"}}) {
    const Ran ran = tsafe(command);
    EXPECT_EQ(ran.code, 2) << command;
    EXPECT_EQ(ran.out, "") << command;
    EXPECT_THAT(ran.err, HasSubstr(message)) << command;
  }
}

TEST(Models, DocumentsOptionsPropertiesAndBugs) {
  EXPECT_THAT(tsafe("models").out, HasSubstr("paxos-commit"));
  EXPECT_THAT(tsafe("models spanner").out,
              AllOf(HasSubstr("--epsilon"), HasSubstr("snapshot-read"), HasSubstr("log-holes")));
  EXPECT_THAT(tsafe("explore 2pc --help").out, HasSubstr("--transactions"));
}

}  // namespace
}  // namespace tsafe::test
