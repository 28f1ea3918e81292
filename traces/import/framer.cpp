#include "traces/import/framer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace tsafe {
namespace {

constexpr std::size_t kBatchBytes = 1 << 17;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::size_t kIncomplete = std::string::npos;

// A JSON object's first key is quoted and followed by a colon. An EDN map's is a keyword.
Syntax syntax_of(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first == kIncomplete) return Syntax::Json;
  if (std::string_view(";(#").find(text[first]) != kIncomplete) return Syntax::Edn;
  if (text[first] != '[' && text[first] != '{') return Syntax::Lines;
  const std::size_t inside = text.find_first_not_of(" \t\r\n[{", first);
  const bool edn =
      inside != kIncomplete && std::string_view(":;#").find(text[inside]) != kIncomplete;
  return edn ? Syntax::Edn : Syntax::Json;
}

constexpr auto kStructural = [] {
  std::array<bool, 256> table{};
  for (const unsigned char c : std::string_view("{}[]()\";\\")) table[c] = true;
  return table;
}();

}  // namespace

Framer::Framer(const std::string& path, std::optional<Syntax> syntax, std::uint32_t lines_before,
               const ReadWatcher& watch)
    : source_(path, watch), line_(lines_before + 1) {
  fill();
  if (text_.starts_with(kByteOrderMark)) text_.erase(0, kByteOrderMark.size());
  if (text_.starts_with("\xFF\xFE") || text_.starts_with("\xFE\xFF") || text_.find('\0') < 2) {
    throw LineError{line_, "this is UTF-16 or binary data; save it as UTF-8"};
  }
  syntax_ = syntax.value_or(syntax_of(text_));
}

// At least doubles the text, so that scanning a long record again and again stays linear.
void Framer::fill() {
  if (!more_) return;
  if (text_.size() >= kLongestRecord) throw LineError{line_, "a record may be at most 1 GB long"};
  const std::size_t start = text_.empty() ? 0 : text_.size() - 1;
  more_ = source_.read(
      text_, std::min(std::max(kBatchBytes, text_.size()), kLongestRecord - text_.size()));
  for (auto at = text_.find('\r', start); at != kIncomplete; at = text_.find('\r', at + 1)) {
    if (at + 1 < text_.size() && text_[at + 1] != '\n') text_[at] = '\n';
  }
}

bool Framer::next(Frames& batch) {
  batch.frames.clear();
  for (;;) {
    const std::size_t framed =
        syntax_ == Syntax::Lines ? frame_lines(batch.frames) : frame_values(batch.frames);
    if (!batch.frames.empty()) {
      batch.text.swap(text_);
      text_.reserve(batch.text.capacity());
      text_.assign(batch.text, framed);
      fill();
      return true;
    }
    text_.erase(0, framed);
    if (!more_) break;
    fill();
  }
  if (!text_.empty())
    throw LineError{line_, "this record is cut off, or its brackets or quotes do not match"};
  if (closer_ != 0)
    throw LineError{line_, fmt::format("the file is cut off: its last '{}' is missing", closer_)};
  return false;
}

std::size_t Framer::frame_lines(std::vector<Frame>& frames) {
  std::size_t at = 0;
  for (; at < text_.size(); ++line_) {
    const std::size_t end = std::min(text_.find('\n', at), text_.size());
    if (end == text_.size() && more_) break;
    if (text_.find_first_not_of(" \t\r", at) < end) {
      frames.push_back(
          {static_cast<std::uint32_t>(at), static_cast<std::uint32_t>(end - at), line_});
    }
    at = std::min(end + 1, text_.size());
  }
  return at;
}

std::size_t Framer::frame_values(std::vector<Frame>& frames) {
  const bool edn = syntax_ == Syntax::Edn;
  std::size_t at = 0;
  while (at < text_.size()) {
    const char c = text_[at];
    std::size_t end = at + 1;
    if (c == '\n') {
      ++line_;
    } else if (c == '\r' && end == text_.size() && more_) {
      break;
    } else if (c == kByteOrderMark[0] && kByteOrderMark.starts_with(text_.substr(at, 3))) {
      // Of a file that was joined on.
      end = std::min(at + kByteOrderMark.size(), text_.size());
      if (end == text_.size() && more_) break;
    } else if (edn && c == ';') {
      end = std::min(text_.find('\n', at), text_.size());
      if (end == text_.size() && more_) break;
    } else if (closer_ == 0 && (c == '[' || (edn && c == '('))) {
      closer_ = c == '[' ? ']' : ')';
    } else if (c == closer_ && c != 0) {
      closer_ = 0;
    } else if (c == '{' || c == '[' || (edn && c == '#')) {
      const std::size_t flat = c == '{' ? end_of_flat_line(at) : kIncomplete;
      end = flat != kIncomplete ? flat : end_of_value(at);
      if (end == kIncomplete) break;
      frames.push_back(
          {static_cast<std::uint32_t>(at), static_cast<std::uint32_t>(end - at), line_});
      if (flat == kIncomplete) line_ += std::count(&text_[at], &text_[end], '\n');
    } else if (c != ' ' && c != '\t' && c != '\r' && c != ',') {
      // Earlier records come first, since one of them may be the cause.
      if (!frames.empty()) break;
      throw LineError{line_, "expected a record that starts with '{'"};
    }
    at = end;
  }
  return at;
}

// The usual record fills one line and has no other '{'. Finding its end takes no scanning.
std::size_t Framer::end_of_flat_line(std::size_t begin) const {
  const std::size_t next = text_.find('{', begin + 1);
  if (next == kIncomplete) return kIncomplete;
  const std::string_view span = std::string_view(text_).substr(begin, next - begin);
  std::size_t end = span.find('\n');
  if (end == kIncomplete) return kIncomplete;
  while (span[end - 1] == '\r' || span[end - 1] == ',') --end;
  const bool plain = syntax_ == Syntax::Json || span.find(';') == kIncomplete;
  return plain && span[end - 1] == '}' ? begin + end : kIncomplete;
}

std::size_t Framer::end_of_value(std::size_t begin) const {
  const bool edn = syntax_ == Syntax::Edn;
  const char* const end = text_.data() + text_.size();
  int depth = 0;
  for (const char* at = text_.data() + begin; at < end; ++at) {
    if (!kStructural[static_cast<unsigned char>(*at)]) continue;
    if (*at == '"') {
      for (++at; at < end && *at != '"'; ++at) {
        if (*at == '\\') ++at;
        if (*at == '\n' && !edn) throw LineError{line_, "this record is cut off inside a string"};
      }
    } else if (*at == '\\') {
      ++at;
    } else if (*at == ';') {
      if (edn) at = std::find(at, end, '\n');
    } else if (*at == '{' || *at == '[' || *at == '(') {
      if (++depth <= kDeepestNesting) continue;
      throw LineError{line_,
                      fmt::format("this record is cut off, or nests deeper than the limit of {}",
                                  kDeepestNesting)};
    } else if (--depth <= 0) {
      return at + 1 - text_.data();
    }
  }
  return kIncomplete;
}

}  // namespace tsafe
