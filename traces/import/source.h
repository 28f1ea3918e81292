// The bytes of a file or of standard input, decompressed if need be.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

namespace tsafe {

// Throws InputError.
class Source {
 public:
  // Called every so often while a pipe or a terminal is silent. It may throw to stop.
  using Idle = std::function<void()>;

  // "-" is standard input.
  explicit Source(
      const std::string& path, const Idle& idle = [] {});
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source();

  // Appends up to `bytes` more. False at the end of the input.
  bool read(std::string& text, std::size_t bytes);

 private:
  struct Streams;
  std::string path_;
  std::unique_ptr<Streams> streams_;
};

}  // namespace tsafe
