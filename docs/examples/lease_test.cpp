#include "lease.h"

#include <tsafe/gtest.h>
#include <tsafe/recorder.h>

using example::LeaseLock;

TEST(Lease, KeepsClientsApart) {
  EXPECT_THAT(tsafe::explored<LeaseLock>({"--clients", "3"}), tsafe::Holds());
  EXPECT_THAT(tsafe::explored<LeaseLock>({"--bug", "trusts-earliest"}),
              tsafe::Violates("exclusion"));
}

TEST(Register, IsLinearizable) {
  const std::string history = testing::TempDir() + "register.jsonl";
  tsafe::Recorder recorder(history);
  const tsafe::Recorder::Call write{0, "write", "1"};
  recorder.invoke(write);
  recorder.ok(write, "1");
  EXPECT_THAT(history, tsafe::IsLinearizable());
}
