#include "checker/history/transactions/in_parallel.h"

#include <tbb/parallel_for.h>

namespace tsafe::txn {

void in_parallel(std::uint32_t count, std::size_t work,
                 const std::function<void(std::uint32_t, std::uint32_t)>& job) {
  constexpr std::size_t kLittleWork = 4000;
  if (work < kLittleWork) return job(0, count);
  tbb::parallel_for(tbb::blocked_range<std::uint32_t>(0, count),
                    [&](const auto& range) { job(range.begin(), range.end()); });
}

}  // namespace tsafe::txn
