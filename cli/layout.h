// Laying out plain text.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "checker/verdict.h"

namespace tsafe::cli {

using Table = std::vector<std::vector<std::string>>;

// Indented, with the columns lined up. Colour codes take no room.
std::string aligned(const Table& table);

// With whatever a terminal or XML would not take as text, but for tabs and line ends, spelt out.
std::string printable(const std::string& text);

// "10,340,352"
std::string grouped(std::uint64_t number);

// "1 step", "1,200 steps"
std::string counted(std::uint64_t number, const std::string& noun);

// A line that names them, if there are any.
std::string ignored_note(const std::set<std::string>& fields);

struct Palette {
  bool colour = false;

  [[nodiscard]] std::string paint(Verdict verdict, const std::string& text) const;
  // Without its colours.
  static std::string plain(const std::string& text);
  // A report as it may be printed.
  [[nodiscard]] std::string finish(const std::string& text) const;
};

}  // namespace tsafe::cli
