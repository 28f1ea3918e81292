// Words that go to another rank, or into a checkpoint.
#pragma once

#include <span>
#include <vector>

#include "checker/explore/packing.h"

namespace tsafe {

using Packet = std::vector<Word>;

// A sequence is its length, and then a word for each element.
template <class Sequence>
void put(Packet& packet, const Sequence& sequence) {
  packet.push_back(sequence.size());
  packet.insert(packet.end(), sequence.begin(), sequence.end());
}

// Takes a packet apart, in the order in which it was put together.
class Unpacker {
 public:
  explicit Unpacker(const Packet& packet) : rest_(packet) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }
  Word word() { return take(1)[0]; }
  template <class Sequence>
  Sequence sequence() {
    const std::span<const Word> words = take(word());
    return {words.begin(), words.end()};
  }

 private:
  std::span<const Word> take(std::size_t count) {
    const std::span<const Word> taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }

  std::span<const Word> rest_;
};

}  // namespace tsafe
