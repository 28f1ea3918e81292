// The time, memory and threads that one job may use.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>

namespace tsafe {

struct Limits {
  std::optional<double> seconds;
  std::optional<std::size_t> bytes;  // Of the whole process. What the system has binds too.
  int threads = 0;                   // Zero for one a core.
  const std::atomic<bool>* interrupt = nullptr;
};

// Why work ended early. Engines throw it to unwind, and catch it before they return.
enum class Stop { TimeLimit, MemoryLimit, Interrupt, StateLimit };

std::string_view name_of(Stop stop);

// Runs the work, and says what ended it early, if anything did.
std::optional<Stop> stop_in(const std::function<void()>& work);

class Budget {
 public:
  explicit Budget(const Limits& limits = {}) : limits_(limits) {}

  [[nodiscard]] double seconds_used() const;

  // The limits of a part of this job that starts now, and has limits of its own.
  [[nodiscard]] Limits narrowed(Limits part) const;

  // Calls `work` where TBB uses the permitted number of threads.
  void with_threads(const std::function<void()>& work) const;

  // Throws a Stop once time is up or the user has interrupted. Any thread may call it.
  void check() const;

  // Whether the process may touch this much more memory. Asks the system each time, so that other
  // processes' growth counts too.
  [[nodiscard]] bool affords(std::size_t bytes) const;

  // Throws a Stop unless affords(bytes).
  void require(std::size_t bytes) const;

 private:
  Limits limits_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// Checks the budget on one call in many, for loops with a tiny body.
class Pacer {
 public:
  explicit Pacer(const Budget& budget) : budget_(budget) {}
  void tick() {
    if (++ticks_ % (1 << 14) == 0) budget_.check();
  }

 private:
  const Budget& budget_;
  unsigned ticks_ = 0;
};

}  // namespace tsafe
