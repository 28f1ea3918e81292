#include "cli/layout.h"

#include <absl/strings/str_replace.h>
#include <boost/locale/encoding_utf.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "traces/value.h"

namespace tsafe::cli {
namespace {

// Characters for private use stand for colours, by verdict, until the text is printable.
constexpr std::array<const char*, 3> kMarks{"\uF8F0", "\uF8F1", "\uF8F2"};
constexpr const char* kEndMark = "\uF8F3";

std::size_t visible_width(const std::string& text) {
  return boost::locale::conv::utf_to_utf<char32_t>(Palette::plain(text)).size();
}

}  // namespace

std::string printable(const std::string& text) {
  std::string safe;
  for (const char32_t code : boost::locale::conv::utf_to_utf<char32_t>(text)) {
    const bool control = code < ' ' ? code != '\n' && code != '\t' : code >= 0x7F && code < 0xA0;
    const bool reorders = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    safe += control || reorders || code == 0xFFFE || code == 0xFFFF
                ? fmt::format("\\u{:04x}", static_cast<int>(code))
                : boost::locale::conv::utf_to_utf<char>(&code, &code + 1);
  }
  return safe;
}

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
  return colour ? fmt::format("{}{}{}", kMarks[static_cast<int>(verdict)], text, kEndMark) : text;
}

std::string Palette::plain(const std::string& text) {
  return absl::StrReplaceAll(text,
                             {{kMarks[0], ""}, {kMarks[1], ""}, {kMarks[2], ""}, {kEndMark, ""}});
}

std::string Palette::finish(const std::string& text) const {
  if (!colour) return printable(text);
  return absl::StrReplaceAll(printable(text), {{kMarks[0], "\x1b[32m"},
                                               {kMarks[1], "\x1b[31m"},
                                               {kMarks[2], "\x1b[33m"},
                                               {kEndMark, "\x1b[0m"}});
}

}  // namespace tsafe::cli
