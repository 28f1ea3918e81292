// For the benchmarks: records a million events to the named file.
#include <iostream>

#include "traces/recorder.h"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  tsafe::Recorder recorder(argv[1]);
  for (int i = 0; i < 500'000; ++i) {
    const tsafe::Recorder::Call call{0, "write", std::to_string(i)};
    recorder.invoke(call);
    recorder.ok(call, call.value);
  }
  std::cout << "1000000 events\n";
}
