// Histories that are large enough for every parallel part of the checker to start.
#include <fmt/format.h>

#include "tests/cli/running.h"

namespace tsafe::test {
namespace {

// Each value is written and then read, on 50 keys in turn. The last read gets `last`.
std::string pairs_of(const char* write, const char* read, int last) {
  constexpr int kPairs = 3000;
  std::string text;
  int time = 0;
  const auto add = [&](const char* pattern, int pair, int value) {
    for (const char* type : {"invoke", "ok"}) {
      text +=
          fmt::format(R"({{"type":"{}","process":{},"time":{},"commit_ts":{},{}}})", type, pair % 7,
                      time, time / 2, fmt::format(fmt::runtime(pattern), pair % 50, value));
      ++time;
    }
  };
  for (int pair = 0; pair <= kPairs; ++pair) {
    add(write, pair, pair);
    add(read, pair, pair == kPairs ? last : pair);
  }
  return text;
}

TEST(Threads, ChangeNoReportOnAHistory) {
  const Scratch scratch;
  for (const auto& [write, read, options] :
       {std::tuple(R"("f":"write","key":{},"value":{})", R"("f":"read","key":{},"value":{})", ""),
        std::tuple(R"("value":[["w",{},{}]])", R"("value":[["r",{},{}]])", " --consistency all")}) {
    for (const int last : {3000, 100}) {
      const std::string file = scratch.file("h", pairs_of(write, read, last));
      const auto report = [&, more = options](int threads) {
        const Ran ran = tsafe(fmt::format("check --json --threads {}{}", threads, more), {file});
        EXPECT_EQ(ran.code, last == 3000 ? 0 : 1) << ran.err;
        return without_seconds(ran);
      };
      EXPECT_EQ(report(4), report(1));
    }
  }
}

}  // namespace
}  // namespace tsafe::test
