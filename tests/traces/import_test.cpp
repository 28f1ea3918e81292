#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filter/lzma.hpp>
#include <boost/iostreams/filter/zstd.hpp>
#include <boost/iostreams/filtering_stream.hpp>

#include "tests/cli/running.h"

namespace tsafe::test {
namespace {

using ::testing::HasSubstr;

Ran convert(const std::string& text, const std::string& options = "") {
  const Scratch scratch;
  return tsafe("convert -o - " + options, {scratch.file("in", text)});
}

std::string converted(const std::string& text, const std::string& options = "") {
  const Ran ran = convert(text, options);
  return ran.code == 0 ? ran.out : ran.err;
}

const std::string kEvents = R"({"type":"invoke","process":0,"f":"cas","value":[1,"é"],"index":0}
{"type":"invoke","process":1,"f":"read","value":null,"index":1}
{"type":"info","process":0,"f":"cas","value":[1,"é"],"index":2}
{"type":"ok","process":1,"f":"read","value":9223372036854775807,"index":3}
)";

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

template <class Compressor>
std::string compressed(const std::string& text) {
  std::string bytes;
  boost::iostreams::filtering_ostream out;
  out.push(Compressor());
  out.push(boost::iostreams::back_inserter(bytes));
  out << text;
  out.reset();
  return bytes;
}

TEST(Import, EveryWayToWriteJepsenEventsGivesTheSameHistory) {
  const std::string edn = R"(; a comment with a } in it
[#jepsen.history.Op{:type :invoke, :process 0, :f :cas, :value [1 "\u00e9"]}
 {:type :invoke :process 1 :f :read :error {:at #inst "2020" :set #{1 \}}}
  :value nil} ; {
 {:type :info, :process 0, :f :cas, #_ :skipped :value :timed-out}
 {:type :ok, :process 1, :f :read, :value 9223372036854775807N}])";
  const std::string log =
      "INFO  jepsen.util - 0\t:invoke\t:cas\t[1 \"é\"]\nINFO jepsen.util - 1 :invoke :read nil\n"
      "INFO jepsen.util - 0 :info :cas :timed-out\nINFO jepsen.util - 1 :ok :read "
      "9223372036854775807";
  const std::string body = kEvents.substr(0, kEvents.size() - 1);
  for (const std::string& text :
       {kEvents, body, "\xEF\xBB\xBF" + kEvents, replaced(kEvents, "\n", "\r\n\r\n"),
        replaced(kEvents, "\n", "\r"), "[" + replaced(body, "\n", ",") + "]",
        "[\n" + replaced(body, "\n", ",\n") + "\n]\n", replaced(kEvents, ",\"", ",\n  \""),
        replaced(kEvents, "\"ok\"", "\"OK\""), edn, log,
        compressed<boost::iostreams::gzip_compressor>(kEvents),
        compressed<boost::iostreams::lzma_compressor>(edn),
        compressed<boost::iostreams::zstd_compressor>(log)}) {
    EXPECT_EQ(converted(text), kEvents) << text;
  }
}

TEST(Import, OneRecordForEachOperationAndAnyOtherJson) {
  const std::string expected =
      R"({"type":"invoke","process":"a","f":"write","value":1,"time":1000000000}
{"type":"ok","process":"a","f":"write","value":null,"time":2500000000}
{"type":"invoke","process":"b","f":"write","value":2,"time":3}
{"type":"info","process":"b","f":"write","value":2}
)";
  EXPECT_EQ(converted(
                R"({"process":"a","f":"write","input":1,"call":"1000000000","return":2500000000}
{"process":"b","f":"write","input":2,"call":3,"return":null})"),
            expected);
  EXPECT_EQ(
      converted(R"({"client":{"id":"a"},"op":7,"args":[1],"t":[1000000000,2500000000],"good":true}
{"client":{"id":"b"},"op":7,"args":[2],"t":[3],"good":false})",
                "--map process=/client/id --map f=/op --map f:write=7 --map input=/args/0 --map "
                "call=/t/0 --map return=/t/1 "
                "--map type=/good --map type:ok=true --map type:info=false"),
      expected);
}

TEST(Import, SessionFormatsSayThatTheyHaveNoClock) {
  const std::string expected = R"({"order":"session"}
{"type":"invoke","process":0,"f":"txn","value":[["w",1,2],["r",1,2]]}
{"type":"ok","process":0,"f":"txn","value":[["w",1,2],["r",1,2]]}
{"type":"invoke","process":1,"f":"txn","value":[["w",1,3]]}
{"type":"fail","process":1,"f":"txn","value":[["w",1,3]]}
)";
  const std::string sessions =
      R"([[{"events":[{"Write":{"variable":1,"version":2}},{"Read":{"variable":1,"version":2}}],"committed":true}],
[{"events":[{"Write":{"variable":1,"version":3}}],"committed":false}]])";
  for (const std::string& text : {sessions, R"({"info":"generated","data":)" + sessions + "}",
                                  std::string("w(1,2,0,5)\nw(1,3,1,-1)\nr(1,2,0,5)\n"), expected}) {
    EXPECT_EQ(converted(text), expected) << text;
  }
  EXPECT_THAT(
      converted(
          R"([{"tid":1,"sid":"s","sts":{"p":"5","l":0},"cts":{"p":6,"l":"1"},"ops":[{"t":"A","k":1,"v":2},{"t":"r","k":3}]}])"),
      HasSubstr(
          R"("process":"s","f":"txn","value":[["append",1,2],["r",3,null]],"read_ts":[5,0],"commit_ts":[6,1]})"));
  EXPECT_THAT(converted(R"({"type":"ok","value":[["r",1,null]]})"),
              ::testing::StartsWith(R"({"order":"session"})"));
}

std::string many_events(int operations) {
  std::string text;
  for (int i = 0; i < 2 * operations; ++i) {
    text += sentence(R"({{"type":"{}","process":0,"f":"write","value":"{}","index":{}}})",
                     i % 2 == 0 ? "invoke" : "ok",
                     std::string(i / 2 == 777 ? 400000 : i / 2 % 20, 'x'), i) +
            "\n";
  }
  return text;
}

TEST(Import, LargeFilesLoseNothingBetweenBatches) {
  const std::string text = many_events(20000);
  EXPECT_TRUE(converted(text, "--threads 8") == text);
  EXPECT_TRUE(converted(replaced(text, ",\"", ",\r\n\"")) == text);
  EXPECT_THAT(converted(text + "{\"type\":\"maybe\"}\n" + text + "}"),
              HasSubstr("in:40001: unknown type"));
  for (const std::string& bytes : {compressed<boost::iostreams::gzip_compressor>(text),
                                   compressed<boost::iostreams::lzma_compressor>(text),
                                   compressed<boost::iostreams::zstd_compressor>(text)}) {
    EXPECT_TRUE(converted(bytes + bytes) == converted(text + text));
    for (const std::size_t cut : {std::size_t{12}, bytes.size() / 2, bytes.size() - 1}) {
      EXPECT_THAT(converted(bytes.substr(0, cut)).substr(0, 200), HasSubstr("damaged or cut off"))
          << cut << " of " << bytes.size();
    }
  }
}

TEST(Import, BrokenInputNamesFileLineAndCause) {
  const std::string call = "{\"type\":\"invoke\",\"process\":0,\"f\":\"read\"}\n";
  const std::string ret = "{\"type\":\"ok\",\"process\":0,\"f\":\"read\"}\n";
  const std::string deep = std::string(100, '[') + std::string(100, ']');
  const std::vector<std::pair<std::string, std::string>> cases{
      {call + "{\"type\":\"ok\",\"pro", "in:2: this record is cut off"},
      {call + "{\"type\":\"ok\",\n" + call, "in:2: this record is cut off"},
      {"[" + call, "in:2: the file is cut off"},
      {call + "oops\n" + ret, "in:2: expected a record"},
      {call + "{\"type\":\"ok\",}", "in:2: invalid JSON"},
      {call + "{\"type\":\"done\"}", "in:2: unknown type \"done\""},
      {call + "{\"process\":0}", "in:2: this record has no 'type'"},
      {call + "{\"type\":\"ok\",\"type\":\"fail\"}", "in:2: the field 'type' appears twice"},
      {call + ret + ret, "in:3: process 0 returns without a call"},
      {ret + call, "in:1: this return has no call"},
      {call + call, "in:2: process 0 calls again while its call on line 1 is open"},
      {call + replaced(ret, "read", "write"), "in:2: this return does not match its call"},
      {call + "{\"value\":" + deep + "}\n" + call, "limit of 64"},
      {"{:type :invoke}\n{:value " + deep + "}\n{}", "in:2: it nests deeper"},
      {"{:type :invoke :value 99999999999999999999}", "in:1: a number is malformed"},
      {"{:type :invoke :value}", "in:1: invalid EDN"},
      {"{\"type\":\"invoke\",\"time\":\"noon\"}", "in:1: the time \"noon\""},
      {"INFO jepsen.util - 0 :invoke :read nil\nINFO jepsen.core - Worker 0 done", "in:2: "},
      {std::string("\xFF\xFE{\0", 4), "in:1: this is UTF-16"}};
  for (const auto& [text, message] : cases) {
    const Ran ran = convert(text);
    EXPECT_EQ(ran.code, 2) << text;
    EXPECT_THAT(ran.err, HasSubstr(message)) << text;
  }
}

}  // namespace
}  // namespace tsafe::test
