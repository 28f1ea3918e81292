#include "traces/import/record.h"

#include <fmt/format.h>

#include <algorithm>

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
