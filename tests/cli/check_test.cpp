#include "checker/history/specification.h"
#include "tests/cli/running.h"

namespace tsafe::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

// One event a line, each as "process type f value" and further fields.
std::string edn(const std::vector<std::string>& events) {
  std::string text;
  for (const std::string& event : events) {
    std::istringstream words(event);
    std::string process;
    std::string type;
    std::string f;
    std::string rest;
    std::getline(words >> process >> type >> f, rest);
    text += sentence("{{:process {} :type :{} :f :{} :value {}}}\n", process, type, f,
                     rest.empty() ? "nil" : rest);
  }
  return text;
}

Ran check(const std::string& text, const std::string& options = "") {
  const Scratch scratch;
  return tsafe("check " + options, {scratch.file("h.edn", text)});
}

const std::string kWrite1 = edn({"0 invoke write 1", "0 ok write 1"});
const std::string kRead1 = edn({"1 invoke read", "1 ok read 1"});
const std::string kReadNull = edn({"1 invoke read", "1 ok read"});

TEST(Check, AnUnknownWriteMayTakeEffectLateButOnlyOnce) {
  const std::string late = edn({"2 invoke write 1", "2 info write 1"}) + kReadNull + kRead1;
  EXPECT_EQ(check(late).code, 0);
  EXPECT_EQ(check(late + edn({"0 invoke write 2", "0 ok write 2"}) + kRead1).code, 1);
}

TEST(Check, ANullReadIsAnObservationAndValuesKeepTheirType) {
  EXPECT_EQ(check(kWrite1 + kReadNull).code, 1);
  EXPECT_EQ(check(kWrite1 + edn({"1 invoke read", "1 ok read \"1\""})).code, 1);
  EXPECT_EQ(check(edn({"0 invoke write 9007199254740993", "0 ok write", "1 invoke read",
                       "1 ok read 9007199254740992"}))
                .code,
            1);
}

TEST(Check, NothingToJudgeIsUnknown) {
  EXPECT_EQ(check("").code, 3);
  EXPECT_EQ(check(edn({"0 invoke write 1", "0 info write 1", "1 invoke read", "1 fail read"})).code,
            3);
}

TEST(Check, RealTimeComesFromIndexThenTimeThenTheFile) {
  const std::string touching = edn({"1 invoke write 1 :time 1", "1 ok write 1 :time 2",
                                    "2 invoke read nil :time 2", "2 ok read nil :time 3"});
  EXPECT_EQ(check(touching).code, 0);
  EXPECT_EQ(check(touching, "--order file").code, 1);
  EXPECT_EQ(check(edn({"1 invoke write 1 :time 1 :index 0", "1 ok write 1 :time 2 :index 1",
                       "2 invoke read nil :time 2 :index 2", "2 ok read nil :time 3 :index 7"}))
                .code,
            1);
  const std::string one_process = edn({"1 invoke write 1 :time 1", "1 ok write 1 :time 2",
                                       "1 invoke read nil :time 2", "1 ok read nil :time 3"});
  EXPECT_EQ(check(one_process, "--clock-slack 100").code, 1);
}

TEST(Check, WholeOperationsMayComeInAnyOrder) {
  const std::string write = "{:process 0 :f :write :input 1 :call 1 :return 2}";
  EXPECT_EQ(check("{:process 0 :f :read :output 1 :call 2 :return 3}" + write).code, 0);
  EXPECT_EQ(check("{:process 0 :f :read :output nil :call 2 :return 3}" + write).code, 1);
}

TEST(Check, HintsAtAFaultyHarness) {
  EXPECT_THAT(
      check(edn({"0 invoke write 3", "1 invoke read", "0 fail write 3", "1 ok read 3"})).out,
      HasSubstr("the write 3 that failed on line 3 had been recorded as info"));
  EXPECT_THAT(check(kRead1).out, HasSubstr("--initial '1'"));
  EXPECT_EQ(check(kRead1, "--initial 1").code, 0);
  const std::string skewed = edn({"1 invoke write 1 :time 0", "1 ok write 1 :time 100",
                                  "2 invoke read nil :time 110", "2 ok read nil :time 200"});
  EXPECT_THAT(check(skewed).out, HasSubstr("--clock-slack 5."));
  EXPECT_EQ(check(skewed, "--clock-slack 5").code, 0);
  EXPECT_THAT(check(kWrite1 + kReadNull).out, Not(HasSubstr("Hint")));
}

TEST(Check, ExplainsALateViolationWithTheFewOperationsThatMatter) {
  std::string text;
  for (int i = 2; i < 500; ++i) {
    text += edn({sentence("0 invoke write {}", i), "1 invoke read", "0 ok write",
                 sentence("1 ok read {}", i)});
  }
  const Scratch scratch;
  const std::string file = scratch.file(
      "h.edn", text + kWrite1 + edn({":nemesis info kill", "1 invoke read", "1 ok read 300"}));
  const Ran ran = tsafe("check --json", {file, "--minimal-out", scratch.path("minimal")});
  EXPECT_THAT(ran.out, AllOf(HasSubstr(R"("lines":[1193,1195,1993,1994,1996,1997])"),
                             HasSubstr(R"("f":"kill")"),
                             HasSubstr("read -> 300, on line 1997, cannot be placed: by its "
                                       "return, the register can only be 1.")));
  EXPECT_THAT(tsafe("check", {scratch.path("minimal")}).out,
              AllOf(HasSubstr("3 operations"), HasSubstr("can only be 1.")));
}

TEST(Check, SaysWhatItChoseAndWhatItIgnored) {
  const Ran ran = check(edn({"0 invoke cas [:a [nil 1]] :commitTs 1", "0 ok cas [:a [nil 1]]",
                             "0 invoke read [:b nil]", "0 ok read [:b nil]"}),
                        "--json");
  EXPECT_THAT(ran.out,
              AllOf(HasSubstr(R"({"verdict":"ok")"),
                    HasSubstr(R"("format":"edn","workload":"cas-register","order":"file")"),
                    HasSubstr(R"("independent":true)"),
                    HasSubstr(R"("ignored_fields":["commitTs"])"), HasSubstr(R"("keys":2)")));
}

TEST(Check, RefusesWhatItCannotJudge) {
  for (const auto& [text, options, message] : std::vector<std::array<std::string, 3>>{
           {kWrite1 + edn({"0 invoke wirte 1"}), "", "h.edn:3: unknown operation \"wirte\""},
           {edn({"0 invoke cas 1"}), "", "h.edn:1: cas takes"},
           {edn({"0 invoke enqueue 1"}), "", "fifo-queue or unordered-queue; choose one"},
           {edn({"0 invoke txn [[:r 1 nil] [:w 1 1]]", "0 ok txn [[:r 1 nil]]"}), "",
            "the reply does not match the call"},
           {edn({"0 ok write 1"}), "", "needs real-time order"},
           {kWrite1 + edn({"0 invoke read nil :key 1"}), "", "h.edn:3: some operations have a key"},
           {"{:type :invoke :f :write :val 1}", "", "h.edn:1: this call has no value"},
           {"{:f :write :input 1 :call 1 :return 2}\n{:f :read :result 2 :call 3 :return 4}", "",
            "h.edn:2: no read returns a value"},
           {kWrite1, "--map key=/d/kye", "--map key=/d/kye finds nothing"},
           {edn({"0 invoke write 1", "0 ok write 2"}), "", "the reply does not match the call"},
           {edn({"0 invoke put nil", "0 ok put 1"}), "", "the reply does not match the call"},
           {edn({"0 invoke cas [1 2]", "0 ok cas \"false\""}), "", "the reply to a cas must be"},
           {edn({"0 invoke get :a"}), "", "this takes no argument"},
           {edn({"0 invoke put [:a 1]", "0 ok put [:a 1]", "0 invoke get [:b nil]",
                 "0 ok get [:a 1]"}),
            "", "h.edn:4: with independent keys"},
           {"{:f :write :input 1 :call 1 :type :ok}", "", "has no 'return' time"},
           {"{:process 0 :f :write :input 1 :call 1 :return 9}\n{:process 0 :f :read :call 2 "
            ":return 3}",
            "", "h.edn:2: process 0 calls again"},
           {"0 :invoke :write 1 0 :ok :write 1", "", "more than one event"},
           {kWrite1, "--order time", "h.edn:1: ordering by time needs a time"},
           {kWrite1, "--workload regster", "choose from register"},
           {kWrite1, "--initial x", "--initial must be JSON"},
           {edn({"0 invoke add 1"}), "--workload counter --initial [1]",
            "--initial must be an integer"}}) {
    const Ran ran = check(text, options);
    EXPECT_EQ(ran.code, 2) << message;
    EXPECT_THAT(ran.err, HasSubstr(message));
  }
}

TEST(Check, OverSeveralFilesTheWorstOutcomeWins) {
  const Scratch scratch;
  const std::string ok = scratch.file("ok", kWrite1);
  const std::string bad = scratch.file("bad", kRead1);
  const std::string empty = scratch.file("empty", "");
  EXPECT_EQ(tsafe("check", {ok, ok}).code, 0);
  EXPECT_EQ(tsafe("check", {empty, ok}).code, 3);
  EXPECT_EQ(tsafe("check", {bad, empty, ok}).code, 1);
  EXPECT_EQ(tsafe("check", {scratch.path("missing"), bad, ok}).code, 2);
  EXPECT_EQ(tsafe("check", {ok, "--witness-out", ok}).code, 2);
  EXPECT_EQ(tsafe("check", {ok, "--witness-out", scratch.path("no/folder")}).code, 2);
  const std::string suite =
      "[[run]]\ncheck = 'ok'\nexpect = 'holds'\n[[run]]\ncheck = 'bad'\ninitial = [0, 2]\nviolates "
      "= 'linearizability'";
  EXPECT_THAT(tsafe("suite", {scratch.file("s.toml", suite)}).out, HasSubstr("3 passed, 0 failed"));
}

TEST(Check, AHardHistoryEndsAtTheTimeLimit) {
  std::vector<std::string> events;
  events.reserve(240);
  for (int i = 0; i < 60; ++i) events.push_back(sentence("{} invoke push {}", i, i % 30));
  for (int i = 0; i < 60; ++i) events.push_back(sentence("{} ok push", i));
  for (int i = 0; i < 60; ++i)
    events.insert(events.end(), {"0 invoke pop", sentence("0 ok pop {}", i * 7 % 30)});
  const Ran ran = check(edn(events), "--time-limit 0.05");
  EXPECT_EQ(ran.code, 3);
  EXPECT_THAT(ran.out, HasSubstr("time limit"));
}

TEST(Verify, AcceptsOnlyAnOrderThatMeetsTheDefinition) {
  const Scratch scratch;
  const std::string file = scratch.file(
      "h",
      kWrite1 + kWrite1 + edn({"2 invoke write 2", "2 fail write 2", "2 invoke write 3"}) + kRead1);
  ASSERT_EQ(tsafe("check", {file, "--witness-out", scratch.path("w")}).code, 0);
  EXPECT_EQ(tsafe("verify", {file, scratch.path("w")}).code, 0);
  const auto verdict_on = [&](const std::string& calls) {
    return tsafe(
        "verify",
        {file,
         scratch.file(
             "w", R"({"tsafe_witness":1,"format":"","map":[],"workload":"register","initial":"",)"
                  R"("independent":false,"order":"file","clock_slack":0,"calls":)" +
                      calls + "}")});
  };
  EXPECT_EQ(verdict_on("[1,3,8,7]").code, 0);
  for (const auto& [calls, flaw] :
       std::vector<std::pair<std::string, std::string>>{{"[1,8]", "is not listed"},
                                                        {"[1,3,3,8]", "listed twice"},
                                                        {"[1,3,8,5]", "failed, but is listed"},
                                                        {"[3,1,8]", "which precedes it"},
                                                        {"[7,1,3,8]", "which precedes it"},
                                                        {"[1,3,7,8]", "cannot give its result"},
                                                        {"[1,2,3,8]", "is not a call"}}) {
    EXPECT_EQ(verdict_on(calls).code, 1) << calls;
    EXPECT_THAT(verdict_on(calls).out, HasSubstr(flaw));
  }
  EXPECT_EQ(verdict_on("7").code, 2);
}

// A put, a put whose outcome is unknown, a guarded delete, and ranges now and in the past.
const std::string kEtcd =
    R"({"ClientId":1,"Input":{"Type":"txn","Txn":{"OperationsOnSuccess":[{"Type":"put-operation","Put":{"Key":"a","Value":{"Value":"1"}}}]}},"Call":1,"Return":2,"Output":{"Txn":{"Failure":false,"Results":[{}]},"Revision":2,"Error":""}}
{"ClientId":2,"Input":{"Type":"txn","Txn":{"OperationsOnSuccess":[{"Type":"put-operation","Put":{"Key":"b","Value":{"Value":"2"}}}]}},"Call":3,"Return":4,"Output":{"Error":"timed out"}}
{"ClientId":1,"Input":{"Type":"txn","Txn":{"Conditions":[{"Key":"a","ExpectedRevision":2}],"OperationsOnSuccess":[{"Type":"delete-operation","Delete":{"Key":"a"}}]}},"Call":5,"Return":6,"Output":{"Txn":{"Failure":false,"Results":[{"Deleted":1}]},"Revision":4,"Error":""}}
{"ClientId":1,"Input":{"Type":"range","Range":{"Start":"a","End":"z","Limit":1,"Revision":3}},"Call":7,"Return":8,"Output":{"Range":{"KVs":[{"Key":"a","Value":{"Value":"1"},"ModRevision":2}],"Count":2},"Revision":4,"Error":""}}
)";

TEST(Check, HoldsEtcdToEveryFieldOfItsResponses) {
  const auto code_with = [](const std::string& from, const std::string& to) {
    const Scratch scratch;
    const std::size_t second = kEtcd.find('\n') + 1;
    std::string rest = kEtcd.substr(second);
    rest.replace(rest.rfind(from), from.size(), to);
    static_cast<void>(scratch.file("client-1/operations.json", rest));
    static_cast<void>(scratch.file("client-2/operations.json",
                                   R"({"ClientId":3)" + kEtcd.substr(13, second - 13)));
    return tsafe("check", {scratch.path("")}).code;
  };
  EXPECT_EQ(code_with("", ""), 0);
  for (const auto& [from, to] : std::vector<std::pair<std::string, std::string>>{
           {"Count\":2", "Count\":1"},
           {"ModRevision\":2", "ModRevision\":3"},
           {"Value\":\"1", "Value\":\"9"},
           {"\"Revision\":4", "\"Revision\":5"},
           {"\"Revision\":3", "\"Revision\":0"},
           {"Limit\":1", "Limit\":2"},
           {"Deleted\":1", "Deleted\":0"},
           {"Failure\":false", "Failure\":true"},
           {"ExpectedRevision\":2", "ExpectedRevision\":0"},
           {"Call\":3", "Call\":9"}}) {
    EXPECT_EQ(code_with(from, to), 1) << to;
  }
  EXPECT_EQ(code_with("\"range\"", "\"leaseGrant\""), 2);
}

// The example of docs/checking.md.
struct MaxRegister {
  static constexpr auto kName = "max-register";
  static constexpr std::array kFunctions{"raise", "read"};
  using State = std::int64_t;

  static State initial(Value /*given*/) { return 0; }
  static bool apply(State& state, const Operation& operation) {
    if (operation.function == 1)
      return !operation.known() || operation.output == Value::integer(state);
    state = std::max(state, operation.input.as_integer());
    return true;
  }
};

TEST(Check, ServesAUsersOwnSpecification) {
  const Scratch scratch;
  for (const auto& [result, code] : {std::pair(5, 0), {7, 0}, {3, 1}}) {
    const std::string text =
        edn({"0 invoke raise 5", "0 ok raise", "1 invoke raise 7", "0 invoke raise 3", "0 ok raise",
             "0 invoke read", sentence("0 ok read {}", result)});
    std::ostringstream out;
    EXPECT_EQ(cli::run({"check", scratch.file("h", text)},
                       {.workloads = {std::make_shared<Specified<MaxRegister>>()}}, out, out),
              code);
  }
}

TEST(Check, TimesAreComparedExactlyOrNotAtAll) {
  const auto stale_read = [](const std::vector<std::string>& times) {
    return check(edn({"0 invoke write 1 :time " + times[0], "0 ok write 1 :time " + times[1],
                      "1 invoke read nil :time " + times[2], "1 ok read nil :time " + times[3]}));
  };
  const auto date = [](const std::string& end) { return "\"2026-01-01T08:00:0" + end + "\""; };
  EXPECT_EQ(stale_read({"1767261600.000000001", "1767261600.000000002", "1767261600.000000003",
                        "1767261600.5"})
                .code,
            1);
  EXPECT_EQ(stale_read({"\"1.1\"", "1.2", "\"1.3\"", "\"2\""}).code, 1);
  EXPECT_EQ(stale_read({date("1,5Z"), date("2Z"), date("3+00:00"), date("4Z")}).code, 1);
  EXPECT_THAT(stale_read({date("1Z"), date("2Z"), "3", "4"}).err,
              HasSubstr(":3: this time is a number"));
  EXPECT_THAT(stale_read({date("1"), date("2"), date("3+02:00"), date("4+02:00")}).err,
              HasSubstr("without a zone"));
  for (const char* const never : {"\"0001-01-01T00:00:00Z\"", "\"infinite-future\""})
    EXPECT_THAT(stale_read({never, never, never, never}).err, HasSubstr("1678 to 2261"));
}

TEST(Check, NoResultIsIgnored) {
  EXPECT_THAT(
      check(kWrite1 + "{:process 1 :type :invoke :f :read} {:process 1 :type :ok :result 7}").err,
      HasSubstr("no read returns a value"));
  EXPECT_THAT(check(edn({"0 invoke add 1", "0 ok add 99"}), "--workload counter").err,
              HasSubstr("another value"));
  EXPECT_THAT(check(edn({"0 invoke acquire", "0 ok acquire \"false\""})).err,
              HasSubstr("must be true, false"));
  EXPECT_THAT(check(edn({"0 invoke add 1.5", "0 ok add 1.5"}) + kRead1).err,
              AllOf(HasSubstr("a set's read"), HasSubstr("a counter's add")));
}

TEST(Check, JoinedFilesMayEachHaveAByteOrderMark) {
  EXPECT_EQ(check("\xEF\xBB\xBF" + kWrite1 + "\xEF\xBB\xBF" + kReadNull).code, 1);
}

}  // namespace
}  // namespace tsafe::test
