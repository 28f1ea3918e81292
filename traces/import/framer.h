// Cuts a stream into batches of whole records, so that threads can parse them independently and the
// file never has to be in memory at once.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "traces/import/source.h"

namespace tsafe {

enum class Syntax { Json, Edn, Lines };

// A fault in the input, before its file is named.
struct LineError {
  std::uint32_t line;
  std::string message;
};

struct Frame {
  std::uint32_t begin;
  std::uint32_t size;
  std::uint32_t line;
};

struct Frames {
  std::string text;  // Followed by spare capacity, into which a vectorised parser may read.
  std::vector<Frame> frames;

  [[nodiscard]] std::string_view operator[](Frame frame) const {
    return {text.data() + frame.begin, frame.size};
  }
};

class Framer {
 public:
  static constexpr std::size_t kLongestRecord = std::size_t{1} << 30;
  static constexpr int kDeepestNesting = 64;

  // Tells the syntax from the first bytes, unless it is given. Lines count on from `lines_before`.
  Framer(const std::string& path, std::optional<Syntax> syntax, std::uint32_t lines_before,
         const ReadWatcher& watch);

  [[nodiscard]] Syntax syntax() const { return syntax_; }
  [[nodiscard]] std::uint32_t line() const { return line_; }
  // The records lie at the top level, or in one enclosing list. False when there are no more.
  bool next(Frames& batch);

 private:
  void fill();
  std::size_t frame_lines(std::vector<Frame>& frames);
  std::size_t frame_values(std::vector<Frame>& frames);
  [[nodiscard]] std::size_t end_of_flat_line(std::size_t begin) const;
  [[nodiscard]] std::size_t end_of_value(std::size_t begin) const;

  Source source_;
  std::string text_;  // Read, but not yet framed.
  bool more_ = true;
  std::uint32_t line_;
  Syntax syntax_;
  char closer_ = 0;  // Of the enclosing list, while it is open.
};

}  // namespace tsafe
