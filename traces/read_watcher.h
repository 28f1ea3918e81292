#pragma once

#include <cstddef>
#include <functional>

namespace tsafe {

// Called now and then while a file is read, or a pipe is silent, with how much memory the next
// stretch may need. It may throw to stop.
using ReadWatcher = std::function<void(std::size_t bytes)>;

}  // namespace tsafe
