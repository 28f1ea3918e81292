#include <gtest/gtest-spi.h>

#include "cli/public/gtest.h"
#include "tests/cli/running.h"

namespace tsafe::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

std::string junit(const std::string& command, const std::vector<std::string>& more = {}) {
  return tsafe(command + " --quiet --junit -", more).out;
}

auto totals(int tests, int failures, int errors, int skipped) {
  return HasSubstr(
      sentence(R"(<testsuites name="tsafe" tests="{}" failures="{}" errors="{}" skipped="{}")",
               tests, failures, errors, skipped));
}

const std::string kStale =
    "{:type :invoke :f :write :value 1}{:type :ok :f :write}{:type :invoke :f :read}{:type :ok :f "
    ":read :value nil}";

TEST(JUnit, HasACaseForEachProperty) {
  EXPECT_THAT(junit("explore 2pc"), totals(5, 0, 0, 0));
  EXPECT_THAT(junit("explore 2pc --safety-only"), totals(5, 0, 0, 1));
  EXPECT_THAT(junit("explore 2pc --kills 1"),
              AllOf(totals(5, 1, 0, 0), HasSubstr("stops for good")));
  EXPECT_THAT(junit("simulate 2pc --runs 5"), totals(3, 0, 0, 0));
}

TEST(JUnit, WhatIsNotDecidedIsAnError) {
  const Scratch scratch;
  EXPECT_THAT(junit("explore two-phase --participants 16 --no-symmetry --time-limit 0.05"),
              Not(HasSubstr(R"(errors="0")")));
  EXPECT_THAT(junit("check", {scratch.file("empty", ""), scratch.path("missing"),
                              scratch.file("stale", kStale)}),
              totals(3, 1, 2, 0));
  EXPECT_THAT(junit("suite", {scratch.file("suite", "nonsense")}), totals(1, 0, 1, 0));
  const std::string suite = "[[run]]\nexplore = '1pc'\ncrashes = [0, 1]\nviolates = 'atomicity'\n";
  EXPECT_THAT(junit("suite", {scratch.file("suite", suite)}), totals(2, 1, 0, 0));
}

TEST(Reports, NeverReplaceTheInputOrFailInSilence) {
  const Scratch scratch;
  const std::string history = scratch.file("h", kStale);
  EXPECT_THAT(tsafe("check --html", {history, history}).err, HasSubstr("this is the input"));
  EXPECT_EQ(tsafe("explore 2pc --junit /dev/full").code, 2);
}

TEST(Help, HasExamplesForEveryCommand) {
  for (const std::string command :
       {"models", "explore", "simulate", "replay", "check", "verify", "convert", "suite"})
    EXPECT_THAT(tsafe(command + " --help").out,
                AllOf(HasSubstr("Examples:"), HasSubstr("\n  tsafe " + command)));
}

TEST(Matchers, ShowTheCounterexample) {
  const Scratch scratch;
  const std::string history = scratch.file("h", kStale);
  EXPECT_THAT(::tsafe::explored({"2pc"}), Holds());
  EXPECT_THAT(::tsafe::explored({"2pc", "--kills", "1", "--junit", scratch.path("xml")}),
              AllOf(Violates("termination"), Not(Violates("atomicity"))));
  EXPECT_TRUE(std::filesystem::exists(scratch.path("xml")));
  for (const char* const open : {"termination", "misspelt"})
    EXPECT_NONFATAL_FAILURE(
        EXPECT_THAT(::tsafe::explored({"2pc", "--safety-only"}), Not(Violates(open))),
        "has not decided");
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(::tsafe::explored({"1pc", "--crashes", "1"}), Holds()),
                          "has lost the lock");
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(history, IsLinearizable()), "cannot be placed");
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(scratch.path("missing"), Not(IsLinearizable())),
                          "reached no verdict");
}

enum class Slip { InSteps, InProperty, PlainMember, ChoiceInGuard };

template <Slip Kind>
struct Slipping : Model {
  static constexpr auto kName = "slipping";

  Slipping() {
    always("low", "", [this] { return Kind == Slip::InProperty ? level = 1, true : level < 3; });
  }
  void steps() override {
    if (Kind == Slip::InSteps) level = 1;
    step("raise", "node", level < 2 && (Kind != Slip::ChoiceInGuard || choose(2) == 0),
         [&] { level += Kind == Slip::PlainMember && ++calls > 3 ? 0 : 1; });
  }

  Var<int> level{"level", Range{0, 3}};
  int calls = 0;
};

TEST(Models, MistakesThatWouldBeSilentAreErrors) {
  EXPECT_THAT(::tsafe::explored<Slipping<Slip::InSteps>>().report, HasSubstr("outside an effect"));
  EXPECT_THAT(::tsafe::explored<Slipping<Slip::ChoiceInGuard>>().report,
              HasSubstr("outside an effect"));
  EXPECT_THAT(::tsafe::explored<Slipping<Slip::InProperty>>().report,
              HasSubstr("low changes a variable"));
  EXPECT_THAT(simulated<Slipping<Slip::PlainMember>>().report,
              HasSubstr("all that changes must be a Var"));
}

TEST(Reports, ReplaceNothingButAnEarlierReport) {
  const Scratch scratch;
  const std::string history = scratch.file("h", kStale);
  const std::string suite = scratch.file("s", "[[run]]\ncheck = 'h'\nexpect = 'holds'\n");
  const std::string out = scratch.path("out");
  EXPECT_THAT(tsafe("suite", {suite, "--html", history}).err, HasSubstr("is no earlier report"));
  EXPECT_THAT(tsafe("check", {history, "--minimal-out", out, "--junit", scratch.path("./out")}).err,
              HasSubstr("two outputs"));
  EXPECT_THAT(tsafe("simulate tso", {"--trace-out", out, "--history-out", out}).err,
              HasSubstr("two outputs"));
  EXPECT_THAT(
      tsafe("suite", {scratch.file("own", "[[run]]\ncheck = 'h'\nexpect = 'holds'\njunit = 'x'")})
          .err,
      HasSubstr("own:4: a run has no report"));
  EXPECT_EQ(tsafe("check", {history, "--html", scratch.path("no/page"), "--junit", out}).code, 2);
  EXPECT_TRUE(std::filesystem::exists(out));
  EXPECT_EQ(tsafe("check", {history, "--junit", out}).code, 1);
}

}  // namespace
}  // namespace tsafe::test
