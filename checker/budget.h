// The time and memory that one job may use.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <optional>
#include <string_view>

namespace tsafe {

struct Limits {
  std::optional<double> seconds;
  std::optional<std::size_t> bytes;  // Of the whole process. What the system has binds too.
  const std::atomic<bool>* interrupt = nullptr;
};

// Why work ended early. Engines throw it to unwind, and catch it before they return.
enum class Stop { TimeLimit, MemoryLimit, Interrupt, StateLimit };

std::string_view name_of(Stop stop);

class Budget {
 public:
  explicit Budget(const Limits& limits = {}) : limits_(limits) {}

  [[nodiscard]] double seconds_used() const;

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

}  // namespace tsafe
