// Reads a history in any format that docs/history-formats.md lists.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "traces/history.h"

namespace tsafe {

struct ReadOptions {
  std::string format;  // Empty to tell it from the first record.
  std::vector<std::string> map;
};

// Called now and then with how much memory the next stretch may need. It may throw to stop.
using ReadWatcher = std::function<void(std::size_t bytes)>;

// `path` is a file, an etcd report's folder, or "-". Throws InputError.
History read_history(
    const std::string& path, const ReadOptions& options = {},
    const ReadWatcher& watch = [](std::size_t) {});

}  // namespace tsafe
