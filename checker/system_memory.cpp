#include "checker/system_memory.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace tsafe {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kUnlimited = std::numeric_limits<std::size_t>::max();
constexpr std::size_t kKilobyte = 1024;

// The number after `key` in a file, or the file's first word if there is no key.
std::optional<std::size_t> number_in(const fs::path& path, std::string_view key = {}) {
  std::ifstream file(path);
  for (std::string word; !key.empty() && file >> word && word != key;) {
  }
  std::size_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

struct ControlGroupFiles {
  std::string_view marker;  // Precedes the group's path in /proc/self/cgroup.
  std::string_view mount;
  std::string_view limit;
  std::string_view used;  // A key of memory.stat. Leaves out the page cache, which gives way.
};

constexpr ControlGroupFiles kVersion1{":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes",
                                      "total_rss"};
constexpr ControlGroupFiles kVersion2{"0::", "/sys/fs/cgroup", "memory.max", "anon"};

// Every ancestor's limit binds. In a container, only the mount's root may exist.
std::size_t room_in(const ControlGroupFiles& files, fs::path group) {
  std::size_t room = kUnlimited;
  for (;; group = group.parent_path()) {
    const fs::path folder = files.mount / group.relative_path();
    if (const auto limit = number_in(folder / files.limit)) {
      const std::size_t used = number_in(folder / "memory.stat", files.used).value_or(0);
      room = std::min(room, *limit - std::min(*limit, used));
    }
    if (!group.has_relative_path()) return room;
  }
}

}  // namespace

std::size_t resident_memory() {
  return number_in("/proc/self/status", "VmRSS:").value_or(0) * kKilobyte;
}

std::size_t available_memory() {
  std::size_t room =
      number_in("/proc/meminfo", "MemAvailable:").value_or(kUnlimited / kKilobyte) * kKilobyte;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    for (const ControlGroupFiles& files : {kVersion1, kVersion2}) {
      if (const auto at = line.find(files.marker); at != std::string::npos) {
        room = std::min(room, room_in(files, line.substr(at + files.marker.size())));
      }
    }
  }
  return room;
}

}  // namespace tsafe
