// Threads stand in for the processes here. tests/cli/mpi_test.sh has real ones.
#include <atomic>

#include "models/catalogue.h"
#include "tests/checker/explore/exploring.h"
#include "tests/cli/running.h"

namespace tsafe::test {
namespace {

using ::testing::HasSubstr;

const How kSafety{.options = {.safety_only = true}};

TEST(Ranks, AgreeWithOneProcessOnMilestonesCounterexamplesAndTheCoarseForm) {
  for (const Settings& settings :
       {Settings{{{"writers", "2"}, {"access", "blind"}}}, Settings{{}, {"no-lease-wait"}}}) {
    const How how{.settings = settings, .options = kSafety.options};
    const Exploration alone = explored(spanner(), how);
    EXPECT_EQ(alone.coarse, settings.bugs.empty());
    for (auto& result : explored_on(3, spanner(), how)) expect_same(result.get(), alone);
  }
}

TEST(Ranks, LeaveLivenessUndecided) {
  const Exploration result = explored_on(2, two_phase_commit(), {})[0].get();
  EXPECT_EQ(result.verdict, Verdict::Unknown);
  EXPECT_EQ(property(result, "atomicity").verdict, Verdict::Ok);
  EXPECT_THAT(property(result, "termination").reason, HasSubstr("cannot decide liveness"));
}

TEST(Ranks, AllStopWhenOneDoes) {
  How how = kSafety;
  how.settings.options = {{"participants", "16"}};
  how.reductions.symmetry = false;
  const auto limit_one = [](std::size_t rank, How& own) {
    if (rank == 2) own.limits.seconds = 0.2;
  };
  for (auto& future : explored_on(3, two_phase(), how, limit_one)) {
    const Exploration result = future.get();
    EXPECT_EQ(result.verdict, Verdict::Unknown);
    EXPECT_EQ(result.stop, Stop::TimeLimit);
  }
}

TEST(Ranks, AllHearOfAFaultThatOneMeets) {
  struct Overflow : Model {
    void steps() override {
      step("count", "anyone", true, [&] { count += 1; });
    }
    Var<int> count{"count", Range{0, 500}};
  };
  for (auto& result : explored_on(3, type_of<Overflow>(), {}))
    EXPECT_THAT(error_of([&] { result.get(); }), HasSubstr("count"));
}

TEST(Ranks, MustBeAskedTheSame) {
  const auto vary = [](std::size_t rank, How& own) {
    own.settings.options["participants"] = std::to_string(2 + rank);
  };
  for (auto& result : explored_on(2, two_phase(), kSafety, vary))
    EXPECT_THAT(error_of([&] { result.get(); }), HasSubstr("the ranks differ"));
}

TEST(Ranks, ResumeFromTheLevelsThatAllHave) {
  const Scratch scratch;
  How how = kSafety;
  const Exploration alone = explored(two_phase(), how);
  how.options.checkpoint = {.folder = scratch.path("saved"), .seconds = 0, .resume = true};
  // Rank 1's manifest is put back to what it was after the first level.
  const std::atomic<bool> interrupt = true;
  explored_on(2, two_phase(), how,
              [&](std::size_t, How& own) { own.limits.interrupt = &interrupt; });
  std::filesystem::copy(scratch.path("saved/safety-1.manifest"), scratch.path("early"));
  expect_same(explored_on(2, two_phase(), how)[0].get(), alone);
  std::filesystem::rename(scratch.path("early"), scratch.path("saved/safety-1.manifest"));
  for (int again = 0; again < 2; ++again)
    expect_same(explored_on(2, two_phase(), how)[0].get(), alone);

  for (const char* file : {"saved/safety-1.manifest", "saved/safety-1.states"})
    std::filesystem::remove(scratch.path(file));
  EXPECT_THAT(error_of([&] { explored_on(2, two_phase(), how)[0].get(); }),
              HasSubstr("is missing"));
}

}  // namespace
}  // namespace tsafe::test
