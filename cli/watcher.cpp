#include "cli/watcher.h"

#include <fmt/format.h>

#include <chrono>
#include <csignal>

#include "checker/system_memory.h"
#include "cli/layout.h"

namespace tsafe::cli {
namespace {

using namespace std::chrono_literals;

std::atomic<bool> interrupted = false;

}  // namespace

const std::atomic<bool>& catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { interrupted = true; });
  // The write then fails, as on a full disk. Unlike SIG_IGN, a handler does not pass to children.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, [](int) {});
  return interrupted;
}

Watcher::Watcher(const Progress& progress, std::ostream& err, bool live)
    : thread_([this, &progress, &err, live] { watch(progress, err, live); }) {}

Watcher::~Watcher() {
  {
    const std::lock_guard lock(mutex_);
    done_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

void Watcher::watch(const Progress& progress, std::ostream& err, bool live) {
  constexpr const char* kClearLine = "\r\x1b[K";
  const auto start = std::chrono::steady_clock::now();
  bool shown = false;
  std::unique_lock lock(mutex_);
  while (!wake_.wait_for(lock, live ? 200ms : 10s, [&] { return done_; })) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    std::string line = fmt::format("{}: ", progress.phase.load());
    if (progress.done != 0) line += counted(progress.done, progress.unit.load()) + ", ";
    if (progress.depth != 0) line += fmt::format("depth {}, ", progress.depth.load());
    line += fmt::format("{} MB, {:.0f} s", resident_memory() >> 20, elapsed.count());
    err << (live ? kClearLine + line : line + "\n") << std::flush;
    shown = true;
  }
  if (live && shown) err << kClearLine << std::flush;
}

}  // namespace tsafe::cli
