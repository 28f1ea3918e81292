// Reads a history in any format that docs/history-formats.md lists.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "traces/history.h"
#include "traces/read_watcher.h"

namespace tsafe {

struct ReadOptions {
  std::string format;  // Empty to tell it from the first record.
  std::vector<std::string> map;
};

// `path` is a file, an etcd report's folder, or "-". Throws InputError.
History read_history(
    const std::string& path, const ReadOptions& options = {},
    const ReadWatcher& watch = [](std::size_t) {});

}  // namespace tsafe
