#include "traces/recorder.h"

#include <fcntl.h>
#include <fmt/compile.h>
#include <unistd.h>

#include <chrono>
#include <system_error>

#include "traces/write_fully.h"

namespace tsafe {
namespace {

std::string& fresh_line() {
  thread_local std::string line;
  line.clear();
  return line;
}

}  // namespace

Recorder::Recorder(const std::string& path)
    : path_(path), file_(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
  if (file_ < 0) throw std::system_error(errno, std::generic_category(), path);
}

Recorder::~Recorder() { close(file_); }

void Recorder::fault(std::string_view name, std::string_view value) {
  finish(fresh_line()
             .append(R"({"type":"info","process":"nemesis","f":)")
             .append(json_quoted(name))
             .append(R"(,"value":)")
             .append(value));
}

void Recorder::write(std::string_view type, const Call& call, std::string_view value,
                     const Stamps& stamps) {
  std::string& line = fresh_line();
  const auto end = std::back_inserter(line);
  fmt::format_to(end, FMT_COMPILE(R"({{"type":"{}","process":{},"f":{},"value":{})"), type,
                 call.process, json_quoted(call.function), value);
  if (!call.key.empty()) line.append(R"(,"key":)").append(call.key);
  if (stamps.read_ts) fmt::format_to(end, FMT_COMPILE(R"(,"read_ts":{})"), *stamps.read_ts);
  if (stamps.commit_ts) fmt::format_to(end, FMT_COMPILE(R"(,"commit_ts":{})"), *stamps.commit_ts);
  finish(line);
}

// The index makes the file's order the real-time order. The time is for files that are joined.
void Recorder::finish(std::string& line) {
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch());
  fmt::format_to(std::back_inserter(line), FMT_COMPILE(",\"index\":{},\"time\":{}}}\n"), index_++,
                 now.count());
  write_fully(file_, line, path_);
}

}  // namespace tsafe
