#pragma once

#include <cstdint>
#include <functional>

namespace tsafe::txn {

// Calls `job` on ranges that cover [0, count). It starts no thread for little `work`, which is
// about the number of transactions involved.
void in_parallel(std::uint32_t count, std::size_t work,
                 const std::function<void(std::uint32_t begin, std::uint32_t end)>& job);

}  // namespace tsafe::txn
