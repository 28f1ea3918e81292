// Named index types, and ranges and sets of them.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>

namespace tsafe {

enum class Naming { FromOne, FromZero, Letters };

// What the engine knows about an index type.
struct IdKind {
  const char* noun;
  Naming naming;
  bool interchangeable;

  [[nodiscard]] std::string short_name(int index) const;  // "2"
  [[nodiscard]] std::string name(int index) const;        // "writer 2"
};

template <std::size_t Size>
struct Noun {
  // NOLINTNEXTLINE(*-avoid-c-arrays): the type of a string literal.
  consteval Noun(const char (&literal)[Size]) { std::copy_n(literal, Size, text.begin()); }
  std::array<char, Size> text{};
};

template <Noun Name, Naming Style, bool Interchangeable>
class BasicId {
 public:
  static constexpr IdKind kind{Name.text.data(), Style, Interchangeable};

  constexpr BasicId() = default;  // Nobody.
  constexpr explicit BasicId(int index) : index_(index) {}

  constexpr explicit operator bool() const { return index_ >= 0; }
  friend constexpr bool operator==(BasicId a, BasicId b) { return a.index_ == b.index_; }
  friend constexpr auto operator<=>(BasicId a, BasicId b) {
    static_assert(!Interchangeable, "a Node has no order: declare it as an Id");
    return a.index_ <=> b.index_;
  }
  [[nodiscard]] constexpr int index() const {
    static_assert(!Interchangeable, "a Node has no number: declare it as an Id");
    return index_;
  }

  // For the engine. A model that tells nodes apart by this is not symmetric.
  friend constexpr int raw_index(BasicId id) { return id.index_; }

 private:
  int index_ = -1;
};

constexpr int raw_index(int index) { return index; }

// An ordered index: `using Writer = Id<"writer">`.
template <Noun Name, Naming Style = Naming::FromOne>
using Id = BasicId<Name, Style, false>;

// An index of interchangeable nodes, to which symmetry reduction applies.
template <Noun Name>
using Node = BasicId<Name, Naming::FromOne, true>;

template <class T>
concept AnyId = requires {
  T::kind.noun;
};

template <class I>
inline constexpr IdKind kPlainIndex{"", Naming::FromZero, false};

template <class I>
constexpr const IdKind& kind_of() {
  if constexpr (AnyId<I>) {
    return I::kind;
  } else {
    return kPlainIndex<I>;
  }
}

// The first `size` ids, as a range.
template <class I>
class All {
 public:
  struct Iterator {
    int index;
    constexpr I operator*() const { return I(index); }
    constexpr void operator++() { ++index; }
    constexpr bool operator!=(Iterator end) const { return index < end.index; }
  };

  constexpr explicit All(int size) : size_(size) {}
  [[nodiscard]] constexpr int size() const { return size_; }
  [[nodiscard]] constexpr Iterator begin() const { return {0}; }
  [[nodiscard]] constexpr Iterator end() const { return {size_}; }

 private:
  int size_;
};

// A set of ordered ids.
template <class I>
class Subset {
 public:
  static constexpr int kCapacity = 32;

  struct Iterator {
    std::uint32_t rest;
    constexpr I operator*() const { return I(std::countr_zero(rest)); }
    constexpr void operator++() { rest &= rest - 1; }
    constexpr bool operator==(const Iterator&) const = default;
  };

  constexpr Subset() = default;
  constexpr Subset(I only) : bits_(1U << only.index()) {}
  constexpr Subset(All<I> all) : bits_(static_cast<std::uint32_t>((1ULL << all.size()) - 1)) {}
  static constexpr Subset from_bits(std::uint32_t bits) {
    Subset subset;
    subset.bits_ = bits;
    return subset;
  }

  [[nodiscard]] constexpr std::uint32_t bits() const { return bits_; }
  [[nodiscard]] constexpr bool empty() const { return bits_ == 0; }
  [[nodiscard]] constexpr int size() const { return std::popcount(bits_); }
  [[nodiscard]] constexpr bool has(I id) const { return meets(id); }
  [[nodiscard]] constexpr bool meets(Subset other) const { return (bits_ & other.bits_) != 0; }
  [[nodiscard]] constexpr Iterator begin() const { return {bits_}; }
  [[nodiscard]] constexpr Iterator end() const { return {0}; }

  friend constexpr Subset operator|(Subset a, Subset b) { return from_bits(a.bits_ | b.bits_); }
  friend constexpr Subset operator&(Subset a, Subset b) { return from_bits(a.bits_ & b.bits_); }
  friend constexpr Subset operator-(Subset a, Subset b) { return from_bits(a.bits_ & ~b.bits_); }
  friend constexpr bool operator==(Subset a, Subset b) { return a.bits_ == b.bits_; }

 private:
  std::uint32_t bits_ = 0;
};

// The first id that passes the test, or nobody. Among Nodes, use the answer only in explanations.
template <class Range, class Test>
auto first(const Range& ids, const Test& test) {
  using I = decltype(*ids.begin());
  for (const I id : ids) {
    if (test(id)) return id;
  }
  return I();
}

template <class Range, class Test>
bool any(const Range& ids, const Test& test) {
  for (const auto& id : ids) {
    if (test(id)) return true;
  }
  return false;
}

template <class Range, class Test>
bool all(const Range& ids, const Test& test) {
  return !any(ids, [&](const auto& id) { return !test(id); });
}

template <class Range, class Test>
int count(const Range& ids, const Test& test) {
  int passed = 0;
  for (const auto& id : ids) passed += test(id) ? 1 : 0;
  return passed;
}

}  // namespace tsafe
