// The bytes of a file or of standard input, decompressed if need be.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "traces/read_watcher.h"

namespace tsafe {

// Throws InputError.
class Source {
 public:
  static constexpr std::size_t kPadding = 64;

  // "-" is standard input.
  Source(const std::string& path, const ReadWatcher& watch);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source();

  // Appends up to `bytes` more, and leaves spare capacity into which a vectorised parser may read.
  // False at the end of the input.
  bool read(std::string& text, std::size_t bytes);

 private:
  struct Streams;
  std::string path_;
  std::unique_ptr<Streams> streams_;
  std::size_t unwatched_ = 0;
};

}  // namespace tsafe
