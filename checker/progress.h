#pragma once

#include <atomic>
#include <cstdint>

namespace tsafe {

// An engine writes these as it works, and any other thread may read them.
struct Progress {
  std::atomic<const char*> phase{"starting"};
  std::atomic<std::uint64_t> states{0};
  std::atomic<std::uint64_t> depth{0};
};

}  // namespace tsafe
