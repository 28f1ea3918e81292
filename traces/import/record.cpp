#include "traces/import/record.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "traces/input_error.h"

namespace tsafe {
namespace {

constexpr std::size_t kMostIgnored = 32;

Value word_or_absent(std::string_view name) {
  return name.size() <= Value::kLongestWord ? Value::word(name) : Value();
}

}  // namespace

Record::Record(const std::vector<std::string>& names, std::optional<std::size_t> loose)
    : names_(names), fields_(std::max<std::size_t>(names.size(), 1)), loose_(loose) {
  for (const std::string& name : names) words_.push_back(word_or_absent(name));
}

Value Record::unrounded(Value number, std::string_view name, ValuePool& values) const {
  if (!number.is(Value::Kind::Number) && !number.is(Value::Kind::Integer)) return number;
  for (std::size_t at = 0; (at = text.find(name, at)) != std::string_view::npos;) {
    at = std::min(text.find_first_not_of("\": \t\r\n", at + name.size()), text.size());
    const std::string_view spelt =
        text.substr(at, text.find_first_not_of("0123456789+-.eE", at) - at);
    double rounded = 0;
    if (spelt.find_first_of(".eE") != std::string_view::npos &&
        std::from_chars(spelt.begin(), spelt.end(), rounded).ptr == spelt.end() &&
        values.number(rounded) == number)
      return values.number_spelt(spelt);
  }
  return number;
}

Value* Record::slot(std::string_view name) {
  const Value word = word_or_absent(name);
  for (std::size_t i = 0; i < words_.size(); ++i) {
    if (words_[i] != word || (word.absent() && names_[i] != name)) continue;
    if (!fields_[i].absent()) throw InputError(fmt::format("the field '{}' appears twice", name));
    return &fields_[i];
  }
  if (ignored_.size() < kMostIgnored && !ignored_.contains(name)) ignored_.emplace(name);
  return nullptr;
}

}  // namespace tsafe
