// The variables that make up a model's state. Each registers itself as it is constructed; packing,
// printing, symmetry and renumbering all follow from that. A variable starts at its first value
// (false, nobody, the origin, empty) unless the model's constructor assigns another.
#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <string_view>
#include <type_traits>
#include <vector>

#include "checker/explore/declarations.h"
#include "checker/explore/model_error.h"
#include "checker/explore/options.h"
#include "checker/explore/stepper.h"
#include "checker/explore/text.h"

namespace tsafe {

// Its constructor starts with a name, which an Array supplies.
struct TakesName {};

// One field of the working state.
class Cell : public TakesName {
 public:
  Cell(const Cell&) = delete;
  Cell& operator=(const Cell&) = delete;

  void reset() { store(static_cast<std::uint32_t>(variable_->initial)); }
  // For the engine, once it has laid out the state.
  void bind(Word* state);
  [[nodiscard]] const Variable& variable() const { return *variable_; }

 protected:
  Cell(std::string_view name, Domain domain);
  ~Cell() = default;

  [[nodiscard]] std::uint32_t load(std::uint32_t mask) const {
    return static_cast<std::uint32_t>(*word_ >> shift_) & mask;
  }
  [[nodiscard]] std::uint32_t load() const { return load(mask_); }
  void store(std::uint32_t code, std::uint32_t max, std::uint32_t mask) {
    if (code > max) overflow(code);
    *word_ = (*word_ & ~(Word{mask} << shift_)) | Word{code} << shift_;
  }
  void store(std::uint32_t code) { store(code, max_, mask_); }

 private:
  [[noreturn, gnu::cold]] void overflow(std::uint32_t code) const;

  Variable* variable_;
  Word* word_;
  std::uint32_t shift_ = 0;
  std::uint32_t mask_ = ~0U;
  std::uint32_t max_;
};

namespace detail {

// How values of a type become codes. Where the type alone fixes the range, kMax says so, and the
// compiler folds the masks and the range check.
template <class T>
struct Codec {
  static_assert(std::is_enum_v<T> || std::is_same_v<T, bool>,
                "a Var holds a bool, an int, an enum class, an Id, a Node, a Subset or a Time");
  static constexpr std::uint32_t kMax = [] {
    if constexpr (std::is_enum_v<T>) {
      return kEnumSize<T> - 1;
    } else {
      return 1;
    }
  }();
  static Domain domain() {
    return {kMax, [](std::uint32_t code) {
              return code > kMax ? std::to_string(code) : shown(decode(code));
            }};
  }
  static std::uint32_t encode(T value) { return static_cast<std::uint32_t>(value); }
  static T decode(std::uint32_t code) { return static_cast<T>(code); }
};

Domain integer_domain(Range range);
Domain id_domain(const IdKind& kind, int count);
Domain subset_domain(const IdKind& kind, int count);
Domain time_domain();

template <>
struct Codec<int> {
  explicit Codec(Range range) : min(range.min) {}
  static Domain domain(Range range) { return integer_domain(range); }
  [[nodiscard]] std::uint32_t encode(int value) const { return value * 1U - min; }
  [[nodiscard]] int decode(std::uint32_t code) const { return static_cast<int>(code + min); }
  int min;
};

template <AnyId I>
struct Codec<I> {
  explicit Codec(All<I> /*ids*/) {}
  static Domain domain(All<I> ids) { return id_domain(I::kind, ids.size()); }
  static std::uint32_t encode(I id) { return raw_index(id) + 1; }
  static I decode(std::uint32_t code) { return I(static_cast<int>(code) - 1); }
};

template <class I>
struct Codec<Subset<I>> {
  static_assert(!I::kind.interchangeable, "for a set of Nodes, use an Array of Var<bool>");
  explicit Codec(All<I> /*ids*/) {}
  static Domain domain(All<I> ids) { return subset_domain(I::kind, ids.size()); }
  static std::uint32_t encode(Subset<I> subset) { return subset.bits(); }
  static Subset<I> decode(std::uint32_t code) { return Subset<I>::from_bits(code); }
};

template <>
struct Codec<Time> {
  static Domain domain() { return time_domain(); }
  static std::uint32_t encode(Time time) { return time.code(); }
  static Time decode(std::uint32_t code) { return running->timeline.decode(code); }
};

// With its type deduced, its message is the compiler's first.
template <class T, class... Bounds>
auto domain_of(const Bounds&... bounds) {
  constexpr bool kFits = requires { Codec<T>::domain(bounds...); };
  static_assert(kFits,
                "after its name, a Var<int> takes Range{min, max}; a Var of an Id or a Node, or a "
                "SetVar, takes their All; any other takes nothing");
  if constexpr (kFits) return Codec<T>::domain(bounds...);
  return Domain();
}

// Names the variables of one array element, and notes whose they are.
class ElementScope {
 public:
  ElementScope(std::string_view array, const IdKind& kind, int index);
  ElementScope(const ElementScope&) = delete;
  ElementScope& operator=(const ElementScope&) = delete;
  ~ElementScope();

 private:
  std::size_t path_length_;
  std::size_t owners_;
};

}  // namespace detail

// Var<bool> up{"up"};  Var<int> term{"term", Range{0, 3}};  Var<Writer> owner{"owner", writers};
template <class T>
class Var : public Cell {
  using Codec = detail::Codec<T>;
  static constexpr bool kFixed = requires { Codec::kMax; };

 public:
  template <class... Bounds>
  explicit Var(std::string_view name, const Bounds&... bounds)
      : Cell(name, detail::domain_of<T>(bounds...)), codec_(bounds...) {}
  Var(const Var&) = delete;
  ~Var() = default;

  [[nodiscard]] T get() const {
    if constexpr (kFixed) {
      return codec_.decode(load(std::bit_ceil(Codec::kMax + 1) - 1));
    } else {
      return codec_.decode(load());
    }
  }
  operator T() const { return get(); }

  Var& operator=(T value) {
    if constexpr (kFixed) {
      store(codec_.encode(value), Codec::kMax, std::bit_ceil(Codec::kMax + 1) - 1);
    } else {
      store(codec_.encode(value));
    }
    return *this;
  }
  Var& operator=(const Var& other) {  // NOLINT(bugprone-unhandled-self-assignment): harmless.
    *this = other.get();
    return *this;
  }
  void operator+=(T value) { *this = get() + value; }
  void operator-=(T value) { *this = get() - value; }
  void operator|=(T value) { *this = get() | value; }

 private:
  [[no_unique_address]] Codec codec_;
};

template <class I>
class SetVar : public Var<Subset<I>> {
 public:
  using Var<Subset<I>>::Var;
  using Var<Subset<I>>::operator=;

  [[nodiscard]] bool has(I id) const { return this->get().has(id); }
  [[nodiscard]] bool empty() const { return this->get().empty(); }
  [[nodiscard]] auto begin() const { return this->get().begin(); }
  [[nodiscard]] auto end() const { return this->get().end(); }
};

// One T for each id. T is a variable, another array, or a struct of them. It is constructed from
// the array's further arguments, after its own id if it takes that.
template <class I, class T>
class Array : public TakesName {
 public:
  template <class... Arguments>
  Array(std::string_view name, All<I> ids, Arguments&&... arguments)
      : items_(std::allocator<T>().allocate(ids.size()), Release{ids.size()}) {
    if (kind_of<I>().interchangeable) declaring().add_nodes(kind_of<I>(), ids.size());
    for (const I id : ids) {
      const detail::ElementScope scope(name, kind_of<I>(), raw_index(id));
      T* const item = items_.get() + raw_index(id);
      if constexpr (std::is_base_of_v<TakesName, T> &&
                    std::is_constructible_v<T, const char*, Arguments&...>) {
        std::construct_at(item, "", arguments...);
      } else if constexpr (std::is_constructible_v<T, I, Arguments&...>) {
        std::construct_at(item, id, arguments...);
      } else {
        std::construct_at(item, arguments...);
      }
      ++items_.get_deleter().built;
    }
  }

  T& operator[](I id) { return *at(id); }
  const T& operator[](I id) const { return *at(id); }
  [[nodiscard]] All<I> ids() const { return All<I>(items_.get_deleter().size); }

 private:
  // Variables cannot move, so no standard container holds them side by side.
  struct Release {
    int size;
    int built = 0;
    void operator()(T* items) const {
      std::destroy_n(items, built);
      std::allocator<T>().deallocate(items, size);
    }
  };

  [[nodiscard]] T* at(I id) const {
    if (raw_index(id) * 1U >= ids().size() * 1U) model_error("an array index is out of range");
    return items_.get() + raw_index(id);
  }

  std::unique_ptr<T, Release> items_;
};

namespace detail {

struct FirstVariable {
  std::size_t first_variable = declaring().variables.size();
};

std::vector<Cell*> cells_from(std::size_t first_variable);

}  // namespace detail

// A struct of variables that reset() returns to their initial values: a node's memory, say.
template <class T>
class Resettable : detail::FirstVariable, public T {
 public:
  template <class... Arguments>
  requires std::is_constructible_v<T, Arguments...>
  explicit Resettable(Arguments&&... arguments) : T(std::forward<Arguments>(arguments)...) {}

  void reset() {
    for (Cell* const cell : cells_) cell->reset();
  }

 private:
  std::vector<Cell*> cells_ = detail::cells_from(first_variable);
};

}  // namespace tsafe
