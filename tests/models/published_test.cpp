// The counts are TLC's, on Gray and Lamport's specifications.
#include "models/catalogue.h"
#include "tests/checker/explore/exploring.h"

namespace tsafe::test {
namespace {

Exploration with(const ModelType& type, int participants, bool symmetry) {
  Exploration result =
      explored(type, {{{{"participants", std::to_string(participants)}}}, {.symmetry = symmetry}});
  EXPECT_EQ(result.verdict, Verdict::Ok);
  return result;
}

TEST(TwoPhase, HasThePublishedCounts) {
  for (const auto& [participants, states, transitions, classes] :
       {std::array{3, 288, 1145, 80}, {5, 8832, 58145, 314}, {9, 10340352, 123558401, 2232}}) {
    const Exploration result = with(two_phase(), participants, false);
    EXPECT_EQ(result.states, states);
    EXPECT_EQ(result.transitions, transitions);
    EXPECT_EQ(with(two_phase(), participants, true).states, classes);
  }
}

// A participant is in one of 4, 6 or 2 local states, by the coordinator's decision.
TEST(TwoPhase, HasOneClassForEachMultisetOfTwentyParticipants) {
  EXPECT_EQ(with(two_phase(), 20, true).states, 1771 + 53130 + 21);
}

TEST(PaxosCommit, HasThePublishedCounts) {
  EXPECT_EQ(with(paxos_commit(), 1, false).states, 1461);
  EXPECT_EQ(with(paxos_commit(), 2, false).states, 1321761);
  EXPECT_EQ(with(paxos_commit(), 2, true).states, 119992);
}

}  // namespace
}  // namespace tsafe::test
