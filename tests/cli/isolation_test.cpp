#include <fmt/format.h>

#include "tests/cli/running.h"

namespace tsafe::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

std::string call(int process, const std::string& steps) {
  return fmt::format("{{:process {} :type :invoke :value [{}]}}\n", process, steps);
}
// `rest` starts with the outcome.
std::string reply(int process, const std::string& steps, const std::string& rest = ":ok") {
  return fmt::format("{{:process {} :value [{}] :type {}}}\n", process, steps, rest);
}
std::string txn(int process, const std::string& steps, const std::string& rest = ":ok") {
  return call(process, steps) + reply(process, steps, rest);
}
std::string overlapping(const std::vector<std::string>& all) {
  std::string text;
  for (const bool calls : {true, false}) {
    for (int process = 0; process < std::ssize(all); ++process)
      text += calls ? call(process, all[process]) : reply(process, all[process]);
  }
  return text;
}

Ran judge(const std::string& text, const std::string& options = "") {
  const Scratch scratch;
  return tsafe("check " + options, {scratch.file("h.edn", text)});
}

std::string strongest(const std::string& text) {
  const std::string out = judge(text, "--consistency all").out;
  const std::size_t begin = out.find("that hold: ") + 11;
  return out.substr(begin, out.find('\n', begin) - begin);
}

auto names(const std::string& type) { return HasSubstr(fmt::format(R"("type":"{}")", type)); }
std::string json(const std::string& text, const std::string& level = "strict-serializable") {
  return judge(text, "--json --consistency " + level).out;
}

const std::string kWriteSkew =
    overlapping({"[r x nil] [r y nil] [w x 1]", "[r x nil] [r y nil] [w y 1]"});
const std::string kFractured = overlapping({"[append x 1] [append y 1]", "[r x [1]] [r y []]"});

TEST(Isolation, SmallCasesThatFoolOtherCheckers) {
  EXPECT_EQ(strongest(txn(0, "[w x 1]") + txn(0, "[r x 2]")), "none");
  EXPECT_EQ(strongest(txn(0, "[r x [1]] [append x 1]")), "none");
  EXPECT_EQ(strongest(overlapping({"[r x nil] [r x 1]", "[w x 1]"})), "read-committed");
  EXPECT_EQ(strongest(txn(1, "[w x 1]") + txn(1, "[r x nil]")), "serializable");
  EXPECT_EQ(strongest(overlapping({"[w x 100]", "[w x 200]"}) + call(2, "[r x nil]") +
                      txn(3, "[r x 200]") + reply(2, "[r x 100]")),
            "strong-session-serializable");
  EXPECT_EQ(strongest(txn(1, "[append x 1]") + txn(1, "[r z []]") + txn(2, "[append z 1]") +
                      txn(0, "[r x []] [r z [1]]")),
            "causal, serializable");
  EXPECT_EQ(strongest(kWriteSkew), "strong-snapshot-isolation");
  EXPECT_EQ(strongest(txn(0, "[w x 1]", ":info") + txn(1, "[r x nil]") + txn(1, "[r x 1]")),
            "strict-serializable");
  const Ran mismatch = judge(call(0, "[r x nil] [w x 1]") + reply(0, "[r x nil]"));
  EXPECT_EQ(mismatch.code, 2);
  EXPECT_THAT(mismatch.err, HasSubstr("h.edn:2: the reply does not match the call"));
}

TEST(Isolation, AnomaliesHaveTheirUsualNames) {
  EXPECT_THAT(json(overlapping({"[append x 1] [append y 1]", "[append x 2] [append y 2]",
                                "[r x [1 2]] [r y [2 1]]"})),
              names("G0"));
  EXPECT_THAT(json(txn(0, "[w x 1]", ":fail") + txn(1, "[r x 1]")),
              AllOf(names("G1a"), HasSubstr("recorded as info")));
  EXPECT_THAT(json(txn(0, "[w x 1] [w x 2]") + txn(1, "[r x 1]")), names("G1b"));
  EXPECT_THAT(json(overlapping({"[w x 1] [r y 1]", "[w y 1] [r x 1]"})), names("G1c"));
  EXPECT_THAT(json(txn(0, "[w x 1] [r x nil]")), names("internal"));
  EXPECT_THAT(json(txn(0, "[append x 1]") + txn(0, "[r x [1 1]]")), names("duplicate-elements"));
  EXPECT_THAT(json(overlapping({"[append x 1]", "[append x 2]", "[r x [1]]", "[r x [2]]"})),
              names("incompatible-order"));
  EXPECT_THAT(json(overlapping({"[r x nil] [w x 1]", "[r x nil] [w x 2]"})), names("lost-update"));
  EXPECT_THAT(json(kFractured), AllOf(names("G-single"), HasSubstr("fractured-read"),
                                      Not(HasSubstr("half-applied"))));
  EXPECT_THAT(json(kFractured, "read-atomic"), names("fractured-read"));
  EXPECT_THAT(json(kFractured + txn(2, "[r y []]")), HasSubstr("half-applied"));
  EXPECT_THAT(json(kWriteSkew), names("G2-item"));
  EXPECT_THAT(json(overlapping({"[w x 1]", "[w y 1]", "[r x 1] [r y nil]", "[r x nil] [r y 1]"})),
              names("G-nonadjacent"));
  EXPECT_THAT(json(txn(0, "[w x 1]") + txn(0, "[r x nil]")), names("G-single-process"));
  EXPECT_THAT(json(txn(0, "[w x 1]") + txn(0, "[w x 2]") + txn(1, "[r x 1]")),
              names("G-single-realtime"));
  EXPECT_THAT(json(txn(0, "[r x 1]") + txn(1, "[w x 1]")), names("G1c-realtime"));
}

TEST(Isolation, AStaleUpdateIsAMissedWrite) {
  EXPECT_THAT(json(txn(0, "[w x 1]") + txn(1, "[r x nil] [w x 2]")), names("G-single-realtime"));
}

TEST(Isolation, StepsMakeATransactionWhateverItsName) {
  const std::string update = "{:type :ok :f :write :value [[r x nil] [w x ";
  EXPECT_THAT(judge(update + "1]]}" + update + "2]]}", "--json").out, names("lost-update"));
  EXPECT_EQ(judge(txn(0, "[w x 1]", ":ok :key k") + txn(0, "[r x nil]")).code, 2);
}

TEST(Isolation, EqualAppendsDoNotDefeatTheSearch) {
  std::string text;
  std::string list;
  for (int i = 0; i < 40; ++i) {
    text += overlapping({"[append x 1]", "[append x 1]"});
    list += "1 1 ";
  }
  text += call(0, "[append x 2]") + txn(1, "[r x [" + list + "2]]") + reply(0, "[append x 2]");
  EXPECT_EQ(judge(text, "--time-limit 60").code, 0);
}

TEST(Isolation, ACycleIsToldInSentencesWithItsLines) {
  EXPECT_THAT(
      judge(kFractured).out,
      AllOf(HasSubstr(R"(T1 before T2: T2 (line 4) read the append of 1 to "x" by T1 (line 3).)"),
            HasSubstr(R"(T2 before T1: T2 read "y" without the append of 1 to "y" by T1.)")));
}

TEST(Isolation, AGraveAnomalyIsFoundAmongMildOnes) {
  std::string text;
  for (int key = 0; key < 30; ++key)
    text += txn(0, fmt::format("[append {} 1]", key)) + txn(1, fmt::format("[r {} []]", key));
  text += overlapping({"[append x 1] [r y [1]]", "[append y 1] [r x [1]]"});
  EXPECT_THAT(json(text), AllOf(names("G1c"), names("G-single-realtime")));
}

TEST(Isolation, LevelsThatNeedAClockOrProcessesAreRefusedWithoutThem) {
  const std::string replies = reply(0, "[w x 1]") + reply(1, "[r x nil]");
  EXPECT_THAT(judge(replies).out, HasSubstr(": strong-session-serializable, "));
  EXPECT_THAT(judge(replies, "--consistency strict-serializable").err,
              HasSubstr("needs real-time order"));
  const std::string nameless = "{:type :ok :value [[w x 1]]}\n{:type :ok :value [[r x nil]]}\n";
  EXPECT_THAT(judge(nameless).out, HasSubstr(": serializable, "));
  EXPECT_THAT(judge(nameless, "--consistency causal").err,
              HasSubstr("no operation has a 'process'"));
  EXPECT_EQ(judge(txn(0, "[w x 1]") + txn(1, "[r x nil]"), "--order session").code, 0);
  EXPECT_EQ(judge(replies, "--order file").code, 2);
}

TEST(Isolation, EqualTransactionsAreEqualToAnObjectToo) {
  const std::string write = R"({"process":0,"type":"invoke","f":"write","value":[["a",1]]}
{"process":0,"type":"ok","f":"write","value":[["a",1]]}
{"process":0,"type":"invoke","f":"read"}
{"process":0,"type":"ok","f":"read","value":[["a",1]]})";
  EXPECT_THAT(judge(write).out, AllOf(HasSubstr("as register"), HasSubstr("ok: ")));
}

TEST(Timestamps, HoldTheDatabaseToSnapshotsAndExternalConsistency) {
  const std::string write = call(0, "[w x 1]");
  const auto read_at = [&](const std::string& stamp, const std::string& commit = "5") {
    return write + txn(1, "[r x nil]", ":ok :read_ts " + stamp) +
           reply(0, "[w x 1]", ":ok :commit_ts " + commit);
  };
  EXPECT_EQ(judge(read_at("4")).code, 0);
  EXPECT_THAT(json(read_at("5")), names("snapshot-read"));
  EXPECT_EQ(judge(read_at("5"), "--ignore-timestamps").code, 0);
  EXPECT_EQ(judge(read_at("[5 1]", "[5 2]")).code, 0);
  EXPECT_EQ(
      judge(read_at("\"1700000000000000000.0000000001\"", "\"1700000000000000000.0000000002\""))
          .code,
      0);
  EXPECT_EQ(judge(read_at("18446744073709551614", "18446744073709551615")).code, 0);
  EXPECT_EQ(judge(read_at("\"2024-01-01T00:00:02Z\"", "\"2024-01-01T00:00:01Z\"")).code, 1);
  EXPECT_EQ(judge(read_at("1700000000000000000.01", "1700000000000000000.02")).code, 0);
  EXPECT_EQ(judge(read_at("1700000000000000000.02", "1700000000000000000.01")).code, 1);
  EXPECT_EQ(judge(read_at("soon")).code, 2);
  EXPECT_THAT(judge(read_at("5"), "--consistency all").out, HasSubstr("only of the timestamps"));
  const std::string on_call = "{:process 1 :type :invoke :value [[r x nil]] :read_ts 2}";
  EXPECT_EQ(judge(txn(0, "[w x 1]", ":ok :commit_ts 5") + on_call + reply(1, "[r x 1]")).code, 1);

  const std::string backwards =
      txn(0, "[w x 1]", ":ok :commit_ts 5") + txn(1, "[w y 1]", ":ok :commit_ts 5");
  EXPECT_THAT(json(backwards), names("external-consistency"));
  EXPECT_EQ(judge(backwards, "--consistency serializable").code, 0);
  EXPECT_THAT(json(backwards + txn(1, "[w x 2]", ":ok :commit_ts 5"), "serializable"),
              names("timestamp-tie"));
}

TEST(Timestamps, AMisspeltFieldShowsAndCanBeRefused) {
  const std::string misspelt = txn(0, "[w x 1]", ":ok :commitTs 5");
  EXPECT_THAT(judge(misspelt).out, AllOf(HasSubstr("No timestamps"), HasSubstr("\"commitTs\"")));
  EXPECT_THAT(judge(misspelt, "--require-timestamps").err,
              HasSubstr("h.edn:2: --require-timestamps"));
}

TEST(Isolation, EvidenceStandsByItself) {
  const Scratch scratch;
  const std::string witness = scratch.path("witness");
  const std::string skew = scratch.file("skew", kWriteSkew);
  ASSERT_EQ(tsafe("check --consistency snapshot-isolation --witness-out", {witness, skew}).code, 0);
  EXPECT_EQ(tsafe("verify", {skew, witness}).code, 0);
  const std::string lost = overlapping({"[r x nil] [w x 1]", "[r x nil] [w x 2]"});
  EXPECT_EQ(tsafe("verify", {scratch.file("lost", lost), witness}).code, 1);

  const std::string noisy =
      txn(3, "[append x 7] [append z 1]") +
      overlapping({"[append x 1] [append y 1]", "[r x [7 1]] [r y []] [r z [1]]"});
  const std::string minimal = scratch.path("minimal");
  ASSERT_EQ(tsafe("check --minimal-out", {minimal, scratch.file("noisy", noisy)}).code, 1);
  EXPECT_THAT(tsafe("check", {minimal}).out,
              AllOf(HasSubstr("2 operations"), HasSubstr("G-single (fractured-read)")));
}

TEST(Isolation, ASuiteCanExpectALevelToFail) {
  const Scratch scratch;
  std::ignore = scratch.file("skew", kWriteSkew);
  const std::string suite =
      "[[run]]\ncheck = 'skew'\nconsistency = 'all'\nviolates = ['serializable', "
      "'linearizability']\n";
  EXPECT_EQ(tsafe("suite", {scratch.file("suite.toml", suite)}).code, 0);
}

TEST(Bank, EveryReadShowsTheTotalAndNoDebt) {
  const auto reads = [](const std::vector<std::string>& all) {
    std::string text = "{:type :invoke :f :transfer :process 1}\n";
    for (const std::string& balances : all)
      text += fmt::format("{{:type :invoke :f :read}}\n{{:type :ok :f :read :value {{{}}}}}\n",
                          balances);
    return text;
  };
  EXPECT_EQ(judge(reads({"0 0.3 1 0", "0 0.1 1 0.2"})).code, 0);
  EXPECT_THAT(judge(reads({"0 10 1 0", "0 7 1 0"}), "--json").out, names("wrong-total"));
  EXPECT_THAT(judge(reads({"0 10 1 0", "0 11 1 -1"}), "--json").out, names("negative-balance"));
  EXPECT_THAT(judge(reads({"0 5 1 nil", "0 5 1 5"}), "--json").out,
              AllOf(names("nil-balance"), Not(names("wrong-total"))));
  EXPECT_EQ(judge(reads({"0 10"}), "--total 11").code, 1);
  EXPECT_EQ(judge(reads({"0 10"}), "--consistency serializable").code, 2);
  EXPECT_EQ(judge(reads({}) + "{:type :ok :f :transfer :process 1}").code, 3);
}

TEST(Convert, RefusesAHistoryWhoseResultsHaveAnotherName) {
  const Scratch scratch;
  const std::string file =
      scratch.file("h", "{:type :invoke :f :read}\n{:type :ok :f :read :result 3}");
  EXPECT_THAT(tsafe("convert -o -", {file}).err, HasSubstr("no read returns a value"));
}

TEST(Timestamps, AWitnessCannotMoveOneThatIsGiven) {
  const Scratch scratch;
  const std::string reader = txn(1, "[:r :x 1]", ":ok :read_ts 5");
  const std::string open = txn(0, "[:w :x 1]", ":info") + reader;
  ASSERT_EQ(tsafe("check", {scratch.file("h", open), "--witness-out", scratch.path("w")}).code, 0);
  const std::string given = txn(0, "[:w :x 1]", ":info :commit_ts 9") + reader;
  EXPECT_EQ(tsafe("verify", {scratch.file("h", given), scratch.path("w")}).code, 1);
}

}  // namespace
}  // namespace tsafe::test
