#pragma once

#include <unistd.h>

#include <cerrno>
#include <string>
#include <string_view>
#include <system_error>

namespace tsafe {

// With no buffer between it and the operating system. Throws std::system_error.
inline void write_fully(int file, std::string_view text, const std::string& path) {
  while (!text.empty()) {
    const ssize_t written = ::write(file, text.data(), text.size());
    if (written < 0 && errno != EINTR)
      throw std::system_error(errno, std::generic_category(), path);
    if (written > 0) text.remove_prefix(written);
  }
}

}  // namespace tsafe
