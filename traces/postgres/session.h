// One recording, from making the tables to dropping them.
#pragma once

#include <array>

#include "traces/postgres/options.h"

namespace tsafe::postgres {

struct Summary {
  std::array<std::int64_t, 3> outcomes{};  // By Outcome.
  std::size_t recovered = 0;               // Prepared transactions that no client finished.
};

// Both leave nothing on the servers, unless one stays out of reach. Then the decision log stays
// too, for recover(). They throw InputError or std::system_error.
Summary record(const Options& options);
Summary recover(const Options& options);

}  // namespace tsafe::postgres
