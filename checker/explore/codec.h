// Turns a wide state into one word, exactly. The variables are split in two parts. Each part takes
// far fewer values than the whole does, so its values are stored once and numbered, and a state
// becomes a pair of numbers.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "checker/explore/instance.h"
#include "checker/explore/state_set.h"

namespace tsafe {

class StateCodec {
 public:
  // One thread's scratch space.
  class Hand {
    friend class StateCodec;

    Batch batch_;
    std::array<Block, 2> spaces_;
    std::vector<StateIndex> numbers_;
    std::vector<Word> masked_;
    std::vector<Word> codes_;
    State decoded_;
  };

  // Unless `compact`, a state is its own code. So is one that leaves a bit of a word free.
  StateCodec(const Instance& instance, bool compact);

  [[nodiscard]] std::size_t code_width() const { return parts_.empty() ? width_ : 1; }

  // For the StateSet of the codes.
  [[nodiscard]] std::optional<int> tag_bits() const { return tag_bits_; }

  // Any number of threads may call these two at once. A result lasts until the hand's next such
  // call. There is none if the codec needs make_room().
  std::optional<std::span<const Word>> encode(std::span<const Word> states, Hand& hand);
  const Word* decode(const Word* code, Hand& hand) const {
    return parts_.empty() ? code : join(*code, hand);
  }

  void make_room(const Budget& budget);

 private:
  struct Part {
    State mask;
    std::unique_ptr<StateSet> values;
  };

  const Word* join(Word code, Hand& hand) const;

  std::size_t width_;
  std::optional<int> tag_bits_;
  std::vector<Part> parts_;
};

}  // namespace tsafe
