#include "traces/recorder.h"

#include <atomic>
#include <csignal>
#include <thread>

#include "tests/cli/running.h"
#include "traces/read_history.h"

namespace tsafe::test {
namespace {

TEST(Recorder, ThreadsRecordAHistoryThatKeepsRealTime) {
  const Scratch scratch;
  {
    Recorder recorder(scratch.path("h"));
    std::atomic<int> cell = 0;
    std::vector<std::jthread> clients;
    clients.reserve(4);
    for (int process = 0; process < 4; ++process) {
      clients.emplace_back([&, process] {
        for (int i = 1; i <= 500; ++i) {
          const Recorder::Call write{process, "write", std::to_string(1000 * process + i),
                                     json_quoted("a \"key\"\n")};
          recorder.invoke(write);
          cell = 1000 * process + i;
          recorder.ok(write, write.value);
          const Recorder::Call read{process, "read", "null", write.key};
          recorder.invoke(read);
          recorder.ok(read, std::to_string(cell));
        }
      });
    }
  }
  EXPECT_THAT(tsafe("check", {scratch.path("h")}).out,
              testing::AllOf(testing::HasSubstr("4,000 operations"), testing::HasSubstr("ok: ")));
}

TEST(RecorderDeathTest, AKilledProcessLosesNoEvent) {
  const Scratch scratch;
  const std::string path = scratch.path("h");
  const auto record_and_die = [&] {
    Recorder recorder(path);
    const Recorder::Call call{0, "txn", R"([["w","x",1]])"};
    recorder.invoke(call);
    recorder.ok(call, call.value, {.commit_ts = 7});
    recorder.fault("kill");
    recorder.invoke(call);
    raise(SIGKILL);
  };
  EXPECT_EXIT(record_and_die(), testing::KilledBySignal(SIGKILL), "");
  const History history = read_history(path);
  ASSERT_EQ(history.operations.size(), 2);
  EXPECT_EQ(history.timestamps_of(history.operations[0]).commit, Value::integer(7));
  EXPECT_EQ(history.operations[1].outcome, Outcome::Info);
  EXPECT_EQ(history.faults.size(), 1);
}

TEST(Recorder, AFullDiskIsAnError) {
  Recorder recorder("/dev/full");
  EXPECT_THROW(recorder.invoke({0, "read"}), std::system_error);
}

}  // namespace
}  // namespace tsafe::test
