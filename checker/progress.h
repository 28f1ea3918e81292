#pragma once

#include <atomic>
#include <cstdint>

namespace tsafe {

// An engine writes these as it works, and any other thread may read them.
struct Progress {
  void start(const char* new_phase, const char* new_unit) {
    phase = new_phase;
    unit = new_unit;
    done = depth = 0;
  }

  std::atomic<const char*> phase{"starting"};
  std::atomic<const char*> unit{"state"};
  std::atomic<std::uint64_t> done{0};
  std::atomic<std::uint64_t> depth{0};
};

}  // namespace tsafe
