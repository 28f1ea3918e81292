// Every state belongs to one rank, by its hash. This holds what one thread has found for the
// others.
#pragma once

#include <span>
#include <vector>

#include "checker/explore/ranks.h"

namespace tsafe {

class Outbox {
 public:
  // The owner of `known` has it already.
  Outbox(const Ranks& ranks, const State& known);

  // Takes the other ranks' states, and returns this one's, which it moves to the front.
  std::span<Word> sort_out(std::span<Word> states);
  // Adds to a packet for each rank.
  void empty_into(std::vector<Packet>& packets);

 private:
  std::size_t rank_;
  std::size_t width_;
  std::vector<Packet> packets_;
  std::vector<Word> recent_;  // States that have been sent. Most repeats come soon.
};

}  // namespace tsafe
