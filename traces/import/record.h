// One record of a history file, parsed only as far as its format needs.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "traces/read_watcher.h"
#include "traces/value.h"

namespace tsafe {

// Parsing a record can take many times its size: a two-byte number becomes several words.
inline constexpr std::size_t kBytesPerByte = 24;

// Collects the top-level fields that a format wants, and notes the names of the others.
class Record {
 public:
  // With no names, the whole record is wanted, as field 0.
  // The field `loose` may hold a loose list.
  explicit Record(const std::vector<std::string>& names, std::optional<std::size_t> loose = {});

  [[nodiscard]] Value operator[](std::size_t field) const { return fields_[field]; }
  [[nodiscard]] const std::set<std::string, std::less<>>& ignored() const { return ignored_; }

  // The number as the field of this name spells it, if a double may have rounded it.
  [[nodiscard]] Value unrounded(Value number, std::string_view name, ValuePool& values) const;

  std::string_view text;
  bool has_fractions = false;  // Some number in it was read as a double.

  // For parsers.
  [[nodiscard]] bool wants_whole() const { return names_.empty(); }
  void clear() { std::fill(fields_.begin(), fields_.end(), Value()); }
  void set_whole(Value value) { fields_[0] = value; }
  // Where to put the field, or null if it is not wanted.
  Value* slot(std::string_view name);
  [[nodiscard]] bool may_be_loose(const Value* slot) const {
    return loose_ == slot - fields_.data();
  }

 private:
  const std::vector<std::string>& names_;
  std::vector<Value> words_;  // Those names that are short enough to compare as one.
  std::vector<Value> fields_;
  std::optional<std::ptrdiff_t> loose_;
  std::set<std::string, std::less<>> ignored_;
};

// One for each thread. Throws InputError.
class RecordParser {
 public:
  RecordParser() = default;
  RecordParser(const RecordParser&) = delete;
  RecordParser& operator=(const RecordParser&) = delete;
  virtual ~RecordParser() = default;

  // Source::kPadding readable bytes must follow the text.
  virtual void parse(std::string_view text, Record& record) = 0;
};

std::unique_ptr<RecordParser> json_parser(ValuePool& values);
std::unique_ptr<RecordParser> edn_parser(ValuePool& values);

// Passes on each object in a JSON file, with its line. Adds the place to an InputError of `visit`.
void for_each_object(const std::string& path, const ReadWatcher& watch, ValuePool& values,
                     const std::function<void(Value, std::uint32_t)>& visit);

Value parse_json(std::string_view text, ValuePool& values);
// Every value in the text. A keyword or symbol becomes a string, and a set a list.
std::vector<Value> parse_edn(std::string_view text, ValuePool& values);

}  // namespace tsafe
