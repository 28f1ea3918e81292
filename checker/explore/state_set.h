// The visited states, stored whole, so that no hash collision can hide one.
//
// States lie end to end in the order of their discovery, which also makes them the search's queue.
// A lock-free table with linear probing finds them. A slot holds the high half of a state's hash
// and its index; or, when states fit a word and nobody needs their indices, the scrambled state
// itself, which saves a cache miss. Either way the slot's high bits give its home, so the table
// doubles in one sweep that reads no state and frees the old pages as it goes.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "checker/budget.h"
#include "checker/explore/packing.h"
#include "checker/explore/pages.h"

namespace tsafe {

using StateIndex = std::uint32_t;

// Consecutive states.
struct Block {
  StateIndex begin = 0;
  StateIndex end = 0;

  [[nodiscard]] StateIndex size() const { return end - begin; }
};

class StateSet {
 public:
  static constexpr StateIndex kBlockStates = 256;

  // `findable` enables find().
  StateSet(std::size_t width, std::size_t bits, bool findable);

  [[nodiscard]] const Word* operator[](StateIndex index) const {
    return states_.data() + std::size_t{index} * width_;
  }
  [[nodiscard]] State copy(StateIndex index) const {
    return {(*this)[index], (*this)[index] + width_};
  }
  // No state has this index or a higher one. A few lower ones are unused too.
  [[nodiscard]] StateIndex index_limit() const { return reserved_; }

  // Computes the states' keys, and starts to fetch their slots.
  void prepare(std::span<const Word> states, std::vector<Word>& keys) const;

  // Any number of threads may call these three at once.

  // Space for one thread's new states. Empty when the set needs make_room().
  Block reserve();
  // Moves the new ones among the states into the front of `space`, and shrinks it. Stops when it is
  // used up. Returns how many states it dealt with.
  std::size_t insert(const Word* states, std::span<const Word> keys, Block& space);
  // The index of a state that is in the set.
  [[nodiscard]] StateIndex find(const Word* state, Word key) const;

  // Not while another thread uses the set. Throws a Stop when the budget allows no more states.
  void make_room(const Budget& budget);

 private:
  template <bool Direct>
  std::size_t insert_as(const Word* states, std::span<const Word> keys, Block& space);
  void fetch_candidates(std::span<const Word> keys) const;
  void double_table(const Budget& budget);

  std::size_t width_;
  bool direct_;
  Pages states_;
  Pages slots_;
  int home_shift_;
  StateIndex capacity_ = 0;
  alignas(64) std::atomic<StateIndex> reserved_ = 0;
};

}  // namespace tsafe
