#include "cli/layout.h"

#include <fmt/color.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "traces/value.h"

namespace tsafe::cli {
namespace {

std::size_t visible_width(const std::string& text) {
  std::size_t width = 0;
  bool in_code = false;
  for (const char c : text) {
    width += in_code || c == '\x1b' ? 0 : 1;
    in_code = c == '\x1b' || (in_code && c != 'm');
  }
  return width;
}

}  // namespace

std::string ignored_note(const std::set<std::string>& fields) {
  ValuePool values;
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const std::string& field : fields) names.push_back(values.string(field).brief());
  return names.empty() ? "" : fmt::format("Ignored fields: {}\n", fmt::join(names, ", "));
}

std::string aligned(const Table& table) {
  std::vector<std::size_t> widths;
  for (const auto& row : table) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i) {
      widths[i] = std::max(widths[i], visible_width(row[i]));
    }
  }
  std::string text;
  for (const auto& row : table) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (widths[i] == 0 && row[i].empty()) continue;
      line += "  " + row[i];
      if (i + 1 < row.size()) line.append(widths[i] - visible_width(row[i]), ' ');
    }
    text += line.erase(line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string grouped(std::uint64_t number) { return fmt::to_string(fmt::group_digits(number)); }

std::string counted(std::uint64_t number, const std::string& noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::string Palette::paint(Verdict verdict, const std::string& text) const {
  if (!colour) return text;
  using enum fmt::terminal_color;
  const auto hue = verdict == Verdict::Ok ? green : verdict == Verdict::Violation ? red : yellow;
  return fmt::format(fmt::fg(hue), "{}", text);
}

}  // namespace tsafe::cli
