// Any JSON value, in one word. Equal values are equal words, so comparing and hashing are free.
// Small integers and short strings lie in the word itself; the rest point into a ValuePool.
// The one exception is a loose list, which may differ from an equal one: see LooseLists.
#pragma once

#include <bit>
#include <compare>
#include <cstdint>
#include <list>
#include <memory>
#include <memory_resource>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tsafe {

class Value {
 public:
  // `Absent` is a field that a record lacks. `Number` is any that is no 63-bit integer.
  enum class Kind : std::uint8_t { Absent, Null, Boolean, Integer, Number, String, List, Map };

  constexpr Value() = default;
  static constexpr Value null() { return Value(kNull); }
  static constexpr Value boolean(bool truth) { return Value(truth ? kTrue : kFalse); }
  static constexpr bool fits(std::int64_t number) { return number >> 62 == number >> 63; }
  static constexpr Value integer(std::int64_t fitting) {
    return Value(static_cast<std::uint64_t>(fitting) << 1 | 1);
  }
  static constexpr std::size_t kLongestWord = 7;
  // A string of at most seven bytes, which needs no pool.
  static constexpr Value word(std::string_view text) {
    std::uint64_t bits = kWordTag | text.size() << 3;
    for (std::size_t i = 0; i < text.size(); ++i) {
      bits |= std::uint64_t{static_cast<unsigned char>(text[i])} << (8 * i + 8);
    }
    return Value(bits);
  }

  [[nodiscard]] Kind kind() const {
    if ((bits_ & 1) != 0) return Kind::Integer;
    if ((bits_ & 7) == kWordTag) return Kind::String;
    if (bits_ > kTrue) return node().kind;
    return bits_ == 0 ? Kind::Absent : bits_ == kNull ? Kind::Null : Kind::Boolean;
  }
  [[nodiscard]] bool is(Kind wanted) const { return kind() == wanted; }
  [[nodiscard]] constexpr bool absent() const { return bits_ == 0; }
  [[nodiscard]] constexpr bool is_null() const { return bits_ == 0 || bits_ == kNull; }
  [[nodiscard]] constexpr Value or_else(Value other) const { return absent() ? other : *this; }

  [[nodiscard]] std::int64_t as_integer() const { return static_cast<std::int64_t>(bits_) >> 1; }
  [[nodiscard]] std::optional<long double> as_number() const {
    if (is(Kind::Integer)) return as_integer();
    return is(Kind::Number) ? std::optional(parsed_number()) : std::nullopt;
  }
  // Of a string, and empty for the rest. It may lie inside this very object.
  [[nodiscard]] std::string_view text() const& {
    if ((bits_ & 7) == kWordTag) {
      return {reinterpret_cast<const char*>(&bits_) + 1, static_cast<std::size_t>(bits_ >> 3 & 7)};
    }
    return is(Kind::String) ? node().bytes() : std::string_view();
  }
  void text() const&& = delete;
  // Of a list; or of a map, as key, value, key, value. Empty for the rest.
  [[nodiscard]] std::span<const Value> items() const {
    if (kind() < Kind::List) return {};
    return {reinterpret_cast<const Value*>(&node() + 1), node().size / sizeof(Value)};
  }
  [[nodiscard]] bool is_pair() const { return is(Kind::List) && items().size() == 2; }
  // These two give an absent value if there is no such thing.
  Value operator[](std::size_t index) const {
    return is(Kind::List) && index < items().size() ? items()[index] : Value();
  }
  [[nodiscard]] Value field(std::string_view name) const;

  [[nodiscard]] std::string json() const;
  // The same, cut short for a message.
  [[nodiscard]] std::string brief() const;

  // The order suits containers. It means nothing, and differs from run to run.
  friend constexpr auto operator<=>(Value, Value) = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, Value value) {
    return Hash::combine(std::move(hash), value.bits_);
  }

 private:
  friend class ValuePool;
  friend class LooseLists;
  static_assert(std::endian::native == std::endian::little);
  static constexpr std::uint64_t kWordTag = 2, kNull = 4, kFalse = 12, kTrue = 20;

  // Its bytes follow it.
  struct alignas(8) Node {
    Kind kind;
    bool loose;
    std::uint32_t size;

    [[nodiscard]] std::string_view bytes() const {
      return {reinterpret_cast<const char*>(this + 1), size};
    }
  };

  constexpr explicit Value(std::uint64_t bits) : bits_(bits) {}
  [[nodiscard]] const Node& node() const { return *std::bit_cast<const Node*>(bits_); }
  [[nodiscard]] long double parsed_number() const;
  void append_json(std::string& out) const;

  std::uint64_t bits_ = 0;
};

// The text as a JSON string.
std::string json_quoted(std::string_view text);

// Owns the larger values. Any number of threads may add to it at once.
class ValuePool {
 public:
  ValuePool();
  ValuePool(const ValuePool&) = delete;
  ValuePool& operator=(const ValuePool&) = delete;
  ~ValuePool();

  Value string(std::string_view text) {
    return text.size() <= Value::kLongestWord ? Value::word(text)
                                              : intern(Value::Kind::String, text);
  }
  Value number(std::int64_t number);
  Value number(std::uint64_t number);
  Value number(double number);  // 1.0 is 1.
  // With every digit kept, so it may differ from an equal number.
  Value number_spelt(std::string_view digits) { return intern(Value::Kind::Number, digits); }
  Value list(std::span<const Value> items);
  Value list(std::initializer_list<Value> items) { return list(std::span(items)); }
  // From key, value, key, value, in any order. A key that is no string becomes its JSON text.
  Value map(std::span<const Value> entries);

  // The value, with no loose list in it.
  Value interned(Value value);

 private:
  friend class LooseLists;
  struct Shard;
  Value intern(Value::Kind kind, std::string_view bytes);

  std::vector<Shard> shards_;
  std::mutex mutex_;
  std::list<std::pmr::monotonic_buffer_resource> arenas_;
};

// Stores one thread's lists in a pool without interning them. A transaction and its steps are
// nearly all different, so looking each one up would take a third of the time to read them.
class LooseLists {
 public:
  explicit LooseLists(ValuePool& pool);

  Value list(std::span<const Value> items);

 private:
  std::pmr::monotonic_buffer_resource* memory_;
};

}  // namespace tsafe
