#pragma once

#include <cstdlib>

namespace tsafe::test {

// A number of random cases, or of those that must turn out some way. TSAFE_EFFORT multiplies all:
// 0.1 suits a sanitizer, and 50 a night's run.
inline int scaled(int count) {
  const char* const effort = std::getenv("TSAFE_EFFORT");
  return effort == nullptr ? count : static_cast<int>(count * std::atof(effort));
}

}  // namespace tsafe::test
