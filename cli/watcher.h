// What goes on around a running job: Ctrl-C, and progress on standard error.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <ostream>
#include <thread>

#include "checker/progress.h"

namespace tsafe::cli {

// Set by SIGINT or SIGTERM from now on.
const std::atomic<bool>& catch_interrupts();

// A live line on a terminal, and an occasional plain one elsewhere, for as long as it lives.
class Watcher {
 public:
  Watcher(const Progress& progress, std::ostream& err, bool live);
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;
  ~Watcher();

 private:
  void watch(const Progress& progress, std::ostream& err, bool live);

  std::mutex mutex_;
  std::condition_variable wake_;
  bool done_ = false;
  std::thread thread_;
};

}  // namespace tsafe::cli
