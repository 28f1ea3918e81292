// EDN, as Clojure prints it. Tags are dropped, and a set's members are sorted so that equal sets
// are equal lists.
#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "traces/import/framer.h"
#include "traces/import/record.h"
#include "traces/input_error.h"

namespace tsafe {
namespace {

constexpr auto kEndsToken = [] {
  std::array<bool, 256> table{};
  for (const unsigned char c : std::string_view(" \t\r\n,{}[]()\";")) table[c] = true;
  return table;
}();

template <class Number>
bool read_number(std::string_view token, Number& number) {
  const auto [stop, error] = std::from_chars(token.data(), token.data() + token.size(), number);
  return error == std::errc() && stop == token.data() + token.size();
}

class EdnParser : public RecordParser {
 public:
  explicit EdnParser(ValuePool& values) : values_(values) {}

  void parse(std::string_view text, Record& record) override {
    start(text);
    if (record.wants_whole()) return record.set_whole(value(0));
    record.clear();
    has_fractions_ = false;
    if (peek() == '#' && !rest_.starts_with("#_") && !rest_.starts_with("#:")) token();
    if (peek() != '{') throw InputError("a record must be a map");
    rest_.remove_prefix(1);
    while (!closes('}', 1)) {
      std::string_view name = peek() == ':' ? token().substr(1) : text_of(value(1));
      Value* const slot = record.slot(name);
      const Value field = value(1);
      if (slot != nullptr) *slot = field;
    }
    record.has_fractions = has_fractions_;
    if (peek() != 0) throw InputError("invalid EDN: text follows the record");
  }

  std::vector<Value> parse_all(std::string_view text) {
    start(text);
    std::vector<Value> values;
    while (peek() != 0 || !rest_.empty()) values.push_back(value(0));
    return values;
  }

 private:
  void start(std::string_view text) {
    if (!simdjson::validate_utf8(text.data(), text.size()))
      throw InputError("the text is not UTF-8");
    rest_ = text;
  }

  std::string_view text_of(Value name) {
    name_ = name;
    return name_.text();
  }

  // The next character that matters, or 0.
  char peek() {
    for (; !rest_.empty(); rest_.remove_prefix(1)) {
      const char c = rest_.front();
      if (c == ';') {
        rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size() - 1));
      } else if (c != ' ' && c != ',' && c != '\n' && c != '\t' && c != '\r') {
        return c;
      }
    }
    return 0;
  }

  std::string_view token() {
    std::size_t size = rest_.starts_with('\\') ? std::min<std::size_t>(2, rest_.size()) : 0;
    while (size < rest_.size() && !kEndsToken[static_cast<unsigned char>(rest_[size])]) ++size;
    if (size == 0) throw InputError("invalid EDN: a value is missing, or brackets do not match");
    const std::string_view text = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return text;
  }

  void skip_discarded(int depth) {
    while (peek() == '#' && rest_.starts_with("#_")) {
      rest_.remove_prefix(2);
      value(depth + 1);
    }
  }

  bool closes(char closer, int depth) {
    skip_discarded(depth);
    if (peek() != closer) return false;
    rest_.remove_prefix(1);
    return true;
  }

  Value value(int depth) {
    if (depth > Framer::kDeepestNesting) {
      throw InputError(
          fmt::format("it nests deeper than the limit of {}", Framer::kDeepestNesting));
    }
    skip_discarded(depth);
    const char c = peek();
    if (c == '"') return string();
    if (c == '[' || c == '(' || c == '{') return collection(c, depth);
    if (c != '#' || rest_.starts_with("##")) return atom(token());
    if (rest_.starts_with("#{")) {
      rest_.remove_prefix(1);
      return collection('#', depth);
    }
    token();
    return value(depth + 1);
  }

  Value collection(char opener, int depth) {
    rest_.remove_prefix(1);
    const std::size_t start = stack_.size();
    const char closer = opener == '[' ? ']' : opener == '(' ? ')' : '}';
    while (!closes(closer, depth)) stack_.push_back(value(depth + 1));
    const auto items = std::span(stack_).subspan(start);
    if (opener == '{' && items.size() % 2 != 0)
      throw InputError("invalid EDN: a map's last key has no value");
    if (opener == '#') std::sort(items.begin(), items.end(), in_order);
    const Value result = opener == '{' ? values_.map(items) : values_.list(items);
    stack_.resize(start);
    return result;
  }

  static bool in_order(Value a, Value b) {
    if (a.kind() != b.kind()) return a.kind() < b.kind();
    if (a.is(Value::Kind::Integer)) return a.as_integer() < b.as_integer();
    return a.is(Value::Kind::String) ? a.text() < b.text() : a.json() < b.json();
  }

  // Escapes are JSON's, but control characters may stand for themselves.
  Value string() {
    std::size_t end = rest_.find('"', 1);
    const bool escaped = rest_.substr(0, end).find('\\') != std::string_view::npos;
    if (escaped) {
      for (end = 1; end < rest_.size() && rest_[end] != '"';) end += rest_[end] == '\\' ? 2 : 1;
    }
    if (end >= rest_.size()) throw InputError("invalid EDN: a string has no end");
    const std::string_view body = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    if (!escaped) return values_.string(body);
    std::string json = "\"";
    for (const unsigned char c : body)
      json += c < ' ' ? fmt::format("\\u{:04x}", c) : std::string(1, c);
    return parse_json(json + '"', values_);
  }

  Value atom(std::string_view token) {
    if (token[0] == ':' || token[0] == '\\') return values_.string(token.substr(1));
    if (token == "nil") return Value::null();
    if (token == "true" || token == "false") return Value::boolean(token == "true");
    const std::size_t digit = token.size() > 1 && (token[0] == '-' || token[0] == '+') ? 1 : 0;
    if (token[digit] < '0' || token[digit] > '9') return values_.string(token);

    std::string_view digits = token.substr(token[0] == '+' ? 1 : 0);
    if (digits.back() == 'N' || digits.back() == 'M') digits.remove_suffix(1);
    if (std::int64_t number = 0; read_number(digits, number)) return values_.number(number);
    if (std::uint64_t number = 0; read_number(digits, number)) return values_.number(number);
    if (digits.find_first_not_of("-0123456789") == std::string_view::npos) {
      throw InputError("a number is malformed, or has more than 64 bits");
    }
    has_fractions_ = true;
    if (double number = 0; read_number(digits, number)) return values_.number(number);
    return values_.string(token);  // A ratio, or an address in #object[...].
  }

  ValuePool& values_;
  std::string_view rest_;
  std::vector<Value> stack_;
  Value name_;
  bool has_fractions_ = false;
};

}  // namespace

std::unique_ptr<RecordParser> edn_parser(ValuePool& values) {
  return std::make_unique<EdnParser>(values);
}

std::vector<Value> parse_edn(std::string_view text, ValuePool& values) {
  return EdnParser(values).parse_all(text);
}

}  // namespace tsafe
