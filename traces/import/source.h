// The bytes of a file or of standard input, decompressed if need be.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

namespace tsafe {

// Throws InputError.
class Source {
 public:
  // "-" is standard input.
  explicit Source(const std::string& path);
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
