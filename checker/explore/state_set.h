// The visited states, stored whole, so that no hash collision can hide one.
//
// States lie end to end in the order of their discovery, which also makes them the search's queue.
// A lock-free table finds them, by linear probing from the start of a cache line. A slot holds the
// high half of a state's hash and its index. In a direct set it holds the scrambled state itself
// and a tag, which saves a cache miss and lets the queue's old part go. Either way the slot's high
// bits give its home, so the table grows in one sweep that reads no state and frees the old pages
// as it goes.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "checker/budget.h"
#include "checker/explore/packing.h"
#include "checker/explore/pages.h"

namespace tsafe {

using StateIndex = std::uint32_t;
inline constexpr StateIndex kNoState = ~StateIndex{0};

// Consecutive states.
struct Block {
  StateIndex begin = 0;
  StateIndex end = 0;

  [[nodiscard]] StateIndex size() const { return end - begin; }
};

// States are looked up many at a time, so that their cache misses overlap.
class Batch {
 public:
  [[nodiscard]] bool done() const { return next_ == size_; }

 private:
  friend class StateSet;

  struct Item {
    Word key;
    std::uint32_t number;  // Of the state, among those of the batch.
    StateIndex candidate;  // One more than the index of a stored state with the same hash.
  };

  std::span<Item> items() { return {items_.data(), size_}; }

  // Without a branch, since the answers are hard to predict.
  template <class Test>
  void drop_if(const Test& test) {
    Item* kept = items_.data();
    for (const Item item : items()) {
      *kept = item;
      kept += test(item) ? 0 : 1;
    }
    size_ = kept - items_.data();
  }

  std::vector<Word> recent_;
  const Word* states_ = nullptr;
  std::vector<Item> items_;
  std::size_t size_ = 0;
  std::size_t next_ = 0;
};

class StateSet {
 public:
  static constexpr StateIndex kBlockStates = 256;

  using Tag = std::uint8_t;

  // With `tag_bits` it is direct. Its states are then single words, and one more than any of them
  // fits in the other bits.
  explicit StateSet(std::size_t width, std::optional<int> tag_bits = {});

  [[nodiscard]] Tag last_tag() const { return tags_; }
  [[nodiscard]] const Word* operator[](StateIndex index) const {
    return states_.data() + std::size_t{index} * width_;
  }
  [[nodiscard]] State copy(StateIndex index) const {
    return {(*this)[index], (*this)[index] + width_};
  }
  // No state has this index or a higher one. A few lower ones are unused too.
  [[nodiscard]] StateIndex index_limit() const { return reserved_; }

  // Any number of threads may call the next six at once.

  // Fills the batch with those of the states that may be new. They must outlive it.
  void sift(std::span<const Word> states, Batch& batch) const;
  // Space for one thread's new states. Empty when the set needs make_room().
  Block reserve();
  // Moves the batch's new states into the front of `space`, and shrinks that, until either is
  // used up.
  void insert(Batch& batch, Block& space, Tag tag);

  // Unless direct. Appends the indices of states that are in the set.
  void find(std::span<const Word> states, Batch& batch, std::vector<StateIndex>& indices) const;
  // Unless direct. Gives each state's index, and inserts those that are new. False if it must be
  // called again after make_room().
  bool intern(std::span<const Word> states, Batch& batch, Block& space,
              std::vector<StateIndex>& indices);

  // If direct. The states with this tag in one of the table's sections.
  [[nodiscard]] std::vector<Word> tagged(Tag tag, std::size_t section) const;
  [[nodiscard]] std::size_t sections() const;

  // The rest are not for while another thread uses the set.

  // Throws a Stop when the budget allows no more states.
  void make_room(const Budget& budget);
  // If direct. Gives back the memory of states below this index, unless it is too little to matter.
  bool discard_below(StateIndex index);

 private:
  [[nodiscard]] std::size_t home(Word key) const;
  void hash(std::span<const Word> states, Batch& batch) const;
  void fetch_lines(Batch& batch) const;
  void find_candidates(Batch& batch) const;
  [[nodiscard]] bool holds(Word slot, Word key, const Word* state) const;
  template <bool Direct>
  StateIndex insert_one(const Word* state, Word key, Block& space, Tag tag);
  void grow_table(std::size_t size, const Budget& budget);

  std::size_t width_;
  bool direct_;
  Word tags_;  // The bits of a slot that hold one.
  Pages states_;
  Pages slots_;
  StateIndex capacity_ = 0;
  alignas(64) std::atomic<StateIndex> reserved_ = 0;
};

}  // namespace tsafe
