#include "tests/cli/running.h"

namespace tsafe::test {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;

Ran suite(const std::string& text, const std::string& options = "") {
  const Scratch scratch;
  return tsafe("suite " + options, {scratch.file("my suite.toml", text)});
}

TEST(Suite, SweepsEveryCombinationAndEachControlOnce) {
  const Ran ran = suite(R"([[run]]
explore = "2pc"
participants = [2, 3]
crashes = 1
bug = ["unlogged-prepare", "unlogged-decision"]
violates = "atomicity"
without-bug = "holds")");
  EXPECT_EQ(ran.code, 0);
  EXPECT_THAT(ran.out, EndsWith("6 passed, 0 failed\n"));
}

TEST(Suite, AnySurpriseFails) {
  for (const std::string body :
       {"explore = '1pc'\ncrashes = 1\nexpect = 'holds'", "explore = '1pc'\nviolates = 'atomicity'",
        "explore = '1pc'\ncrashes = 1\nviolates = ['atomicity', 'durability']",
        "explore = 'spanner'\nwriters = 4\ntime-limit = 0.01\nexpect = 'holds'"}) {
    const Ran ran = suite("[[run]]\n" + body);
    EXPECT_EQ(ran.code, 1) << body;
    EXPECT_THAT(ran.out, AllOf(HasSubstr("FAIL"), HasSubstr("The surprise on line 1"))) << body;
  }
}

TEST(Suite, ItsOwnTimeLimitBindsEveryCase) {
  const Ran ran = suite("[[run]]\nexplore = 'spanner'\nwriters = [4, 5]\nexpect = 'holds'",
                        "--time-limit 0.01 --json");
  EXPECT_EQ(ran.code, 1);
  EXPECT_THAT(ran.out, HasSubstr("}\n{\"verdict\":\"unknown\""));
}

TEST(Suite, ReadsAFileAsWindowsSavesIt) {
  EXPECT_EQ(suite("\xEF\xBB\xBF[[run]]\r\nexplore = '1pc'\r\nexpect = 'holds'\r\n").code, 0);
}

TEST(Suite, AMistakeIsAnErrorWithItsLineBeforeAnythingRuns) {
  const std::string good = "[[run]]\nexplore = '2pc'\nexpect = 'holds'\n";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"", ":1: the suite has no"},
           {good + "[[runs]]\n", ":4: unexpected 'runs'"},
           {good + "crashs = 1\nkills = 1", ":4: unknown option '--crashs'"},
           {good + "safety-onyl = false", ":4: unknown option '--safety-onyl'"},
           {good + "bug = [\n'no-relock',\n'no-relok']", ":6: unknown bug 'no-relok'"},
           {good + "participants = 0", ":4: --participants cannot be '0'"},
           {good + "crashes = []", ":4: crashes needs"},
           {good + "crashes = ", ":4: "},
           {good + "help = true", ":4: "},
           {good + "violates = 'atomicity'", ":1: give either"},
           {good + "without-bug = 'holds'", ":1: without-bug needs a bug"},
           {"[[run]]\nexplore = '2pc'", ":1: give either"},
           {"[[run]]\nexplore = '2pc'\nviolates = 'commit'", ":3: commit is a reachable"},
           {"[[run]]\nexplore = '2pc'\nviolates = 'atomicity,durability'", ":3: to name several"},
           {"[[run]]\nexpect = 'holds'", ":1: say what to run"},
           {"[[run]]\nexpect = 'holds'\nexplore = '4pc'\nkills = 1", ":3: unknown model '4pc'"},
           {"[[run]]\nexplore = '2pc'\nexpect = 'hold'", ":3: expect can only be"},
           {"[[run]]\nexplore = '2pc'\nviolates = 'atomic'", ":3: unknown property 'atomic'"}}) {
    const Ran ran = suite(text);
    EXPECT_EQ(ran.code, 2) << text;
    EXPECT_EQ(ran.out, "") << text;
    EXPECT_THAT(ran.err, HasSubstr("my suite.toml" + message)) << text;
  }
}

TEST(Suite, RefusesWhatIsTooLongOrTooDeep) {
  const Scratch scratch;
  std::string key;
  while (key.size() < 400'000) key += "a.";
  EXPECT_THAT(tsafe("suite", {scratch.file("deep", "\n" + key + "b = 1")}).err,
              ::testing::HasSubstr("deep:2: a key or a value may have at most"));
  EXPECT_THAT(tsafe("suite", {scratch.file("long", std::string(5 << 20, '#'))}).err,
              ::testing::HasSubstr("at most 4 MB"));
}

}  // namespace
}  // namespace tsafe::test
