#include <fmt/format.h>

#include <regex>

#include "tests/cli/running.h"

namespace tsafe::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

Ran replay(const std::string& text, const std::string& options = "") {
  const Scratch scratch;
  return tsafe("replay " + options, {scratch.file("log", text)});
}

std::string header(const std::string& more = "") {
  return R"({"tsafe_trace":1,"model":"2pc")" + more + "}\n";
}

// Participant 0 is the coordinator.
std::string event(int participant, const std::string& action, const std::string& more = "") {
  return fmt::format("{{\"actor\":\"{}\",\"action\":\"{}\"{}}}\n",
                     participant == 0 ? "coordinator" : fmt::format("participant {}", participant),
                     action, more);
}

std::string trace_of(const std::string& run) {
  const std::string out = tsafe("explore --quiet --trace-out - " + run).out;
  return out.substr(0, out.rfind("]}") + 2);
}

std::string rewritten(const std::string& text, const char* pattern, const char* with) {
  return std::regex_replace(text, std::regex(pattern), with,
                            std::regex_constants::format_first_only);
}

const std::string kPrepares = event(1, "prepare") + event(2, "prepare");

TEST(Replay, FindsTheUnloggedSteps) {
  const Ran ran = replay(header() + kPrepares + event(0, "commit") + event(2, "learn-commit"));
  EXPECT_EQ(ran.code, 0);
  EXPECT_THAT(ran.out, HasSubstr("found by search: announce, begin, lock, receive-vote, vote"));
}

TEST(Replay, PressesOnThroughManyUnloggedSteps) {
  EXPECT_EQ(replay(header(R"(,"options":{"participants":12,"crashes":1})") + event(0, "commit"),
                   "--time-limit 60")
                .code,
            0);
}

TEST(Replay, NamesTheFirstEventThatItCannotExplain) {
  const Ran ran = replay(header() + event(1, "prepare") + event(0, "commit") + event(2, "prepare"));
  EXPECT_EQ(ran.code, 1);
  EXPECT_THAT(
      ran.out,
      HasSubstr(
          R"(event 2 (line 3), "coordinator: commit". There it allows only: participant 2: prepare.)"));
  EXPECT_EQ(replay(header() + kPrepares + event(1, "learn-commit") + event(2, "learn-abort")).code,
            1);
}

TEST(Replay, TheHeaderSaysWhichActionsAreAlwaysLogged) {
  const std::string events = event(1, "prepare") + event(0, "commit");
  EXPECT_EQ(replay(header(R"(,"logged":[])") + events).code, 0);
  EXPECT_EQ(replay(header(R"(,"logged":["prepare"])") + event(0, "commit")).code, 1);
}

TEST(Replay, AnEventMaySayWhatItChanges) {
  const auto begins = [](const std::string& variable) {
    return header(R"(,"options":{"transactions":2})") +
           event(0, "begin", R"(,"changes":[{"variable":")" + variable + R"(","after":true}])");
  };
  EXPECT_THAT(replay(begins("transaction[2].request")).out, HasSubstr("to prepare transaction 2"));
  EXPECT_THAT(replay(begins("transaction[2].commit")).out, HasSubstr("but not with those changes"));
  EXPECT_THAT(replay(begins("transaction[3].request")).err,
              HasSubstr("is no variable of this model"));
}

TEST(Replay, RunsAreJudgedOneByOne) {
  const std::string one = R"(,"run":"a","options":{"participants":1})";
  const std::string two = R"(,"run":7)";
  const Ran ran = replay(header() + event(1, "prepare", one) + event(1, "prepare", two) +
                             event(0, "commit", two) + event(0, "commit", one),
                         "--json");
  EXPECT_THAT(ran.out, AllOf(HasSubstr(R"("accepted":1,"rejected":1)"),
                             HasSubstr(R"("run":7,"explained":1,"line":4)")));
}

TEST(Replay, ALogIsAViolationOnlyIfEveryExplanationIs) {
  const std::string buggy =
      header(R"(,"bugs":["participant-timeout"])") + kPrepares + event(0, "commit");
  EXPECT_EQ(replay(buggy).code, 0);
  EXPECT_THAT(replay(buggy + event(1, "give-up")).out, HasSubstr("atomicity is violated"));
}

TEST(Replay, ATraceMustMatchInEveryStepAndTimestamp) {
  const std::string trace = trace_of("spanner --bug no-commit-wait");
  EXPECT_THAT(replay(trace).out, HasSubstr("external-consistency is violated"));
  EXPECT_THAT(replay(rewritten(trace, "\"no-commit-wait\"", "")).out,
              HasSubstr("cannot explain event 4"));
  EXPECT_THAT(replay(rewritten(trace, ".*\"action\":\"lock\".*\n", "")).out,
              HasSubstr("cannot explain event 3"));
  const std::string later =
      rewritten(trace, R"re((reader\[1\].timestamp","before":"0","after":)"\d+")re", "$1\"99\"");
  EXPECT_THAT(replay(later).out, HasSubstr("cannot explain event 6"));
}

TEST(Replay, ARunThatNeverEndsMustBeFair) {
  for (const char* run : {"2pc --kills 1", "spanner --bug literal-min --shards 1 --crashes 0",
                          "tso --shards 1 --crashes 0 --kills 1"}) {
    const Ran ran = replay(trace_of(run));
    EXPECT_EQ(ran.code, 1) << run;
    EXPECT_THAT(ran.out, HasSubstr("for ever")) << run;
  }
  const std::string alive =
      rewritten(trace_of("2pc --kills 1"), ",\n.*\"action\":\"kill\".*\\}", "");
  EXPECT_EQ(replay(rewritten(alive, "\"loop_start\":\\d+", "\"loop_start\":2")).code, 0);
}

TEST(Replay, BadInputNamesItsCause) {
  EXPECT_THAT(replay(kPrepares).err, HasSubstr("log:1: a trace or log must start like"));
  EXPECT_THAT(replay(header() + R"({"actor":"coordinator"})").err,
              HasSubstr("log:2: the field 'action' is missing"));
  EXPECT_THAT(replay(R"({"tsafe_trace":2})").err, HasSubstr("cannot read its version"));
  EXPECT_THAT(replay(header(R"(,"options":{"shards":2})") + kPrepares).err,
              HasSubstr("unknown option"));
  EXPECT_THAT(replay(header() + kPrepares + header()).err,
              HasSubstr("log:4: this is a second header"));
  EXPECT_THAT(
      replay(header() + kPrepares + event(0, "commit", R"(,"options":{"participants":1})")).err,
      HasSubstr("log:4: only the first event"));
  EXPECT_THAT(replay(header(R"(,"logged":["prepared"])") + event(0, "commit")).err,
              HasSubstr("'logged' has 'prepared'"));
  EXPECT_THAT(replay(header() + event(0, "comit")).out, HasSubstr("does not seem to have: comit"));
  EXPECT_EQ(replay(header()).code, 3);
  EXPECT_EQ(
      replay(header(R"(,"options":{"participants":30})") + event(1, "nothing"), "--time-limit 0.2")
          .code,
      3);
}

// Users keep these.
TEST(Replay, StoredFilesOfVersionOneStillOpen) {
  const std::string folder = TSAFE_SOURCE_DIR "/tests/cli/stored/";
  EXPECT_THAT(tsafe("replay", {folder + "spanner.trace.json"}).out,
              HasSubstr("snapshot-read is violated"));
  EXPECT_THAT(tsafe("replay", {folder + "2pc.trace.json"}).out,
              HasSubstr("termination is violated"));
  for (const std::string name : {"register", "transactions"})
    EXPECT_EQ(tsafe("verify", {folder + name + ".jsonl", folder + name + ".witness.json"}).code, 0);
}

}  // namespace
}  // namespace tsafe::test
