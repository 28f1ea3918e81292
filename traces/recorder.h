// Records the history of a running system in tsafe's format. Any number of threads may share one.
// Each event has been handed to the operating system when its function returns, so a process that
// dies loses none.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "traces/history.h"

namespace tsafe {

// Values and keys are JSON text: json_quoted() makes that of a string. Every function throws
// std::system_error if it cannot write.
class Recorder {
 public:
  struct Call {
    std::int64_t process;  // One that has a call open must not make another.
    std::string function;
    std::string value = "null";
    std::string key;  // Empty for none.
  };
  struct Stamps {
    std::optional<std::int64_t> read_ts;
    std::optional<std::int64_t> commit_ts;
  };

  // Replaces the file.
  explicit Recorder(const std::string& path);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  // Before the operation starts.
  void invoke(const Call& call) { write("invoke", call, call.value, {}); }
  // When it has ended: it happened; it surely did not; or nobody knows.
  void ok(const Call& call, std::string_view result, const Stamps& stamps = {}) {
    write("ok", call, result, stamps);
  }
  void fail(const Call& call) { write("fail", call, call.value, {}); }
  void info(const Call& call) { write("info", call, call.value, {}); }
  // Something that the test did to the system, for reports to show.
  void fault(std::string_view name, std::string_view value = "null");

 private:
  void write(std::string_view type, const Call& call, std::string_view value, const Stamps& stamps);
  void finish(std::string& line);

  std::string path_;
  int file_;
  std::mutex mutex_;
  std::uint64_t index_ = 0;
};

}  // namespace tsafe
