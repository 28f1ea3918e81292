// A state is a fixed number of words, and each variable a field in one of them.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace tsafe {

using Word = std::uint64_t;
using State = std::vector<Word>;

inline constexpr int kWordBits = 64;

struct Field {
  std::uint32_t word = 0;
  std::uint32_t shift = 0;
  std::uint32_t mask = 0;

  [[nodiscard]] std::uint32_t get(const Word* state) const {
    return static_cast<std::uint32_t>(state[word] >> shift) & mask;
  }
  void set(Word* state, std::uint32_t value) const {
    state[word] = (state[word] & ~(Word{mask} << shift)) | Word{value} << shift;
  }
};

// At the widths that states have, a plain loop beats both a library call and vector code, which
// stalls on words that were just written one by one. The empty asm keeps the loop plain.

inline void copy_words(const Word* from, Word* to, std::size_t width) {
  for (std::size_t i = 0; i < width; ++i) {
    Word word = from[i];
    asm("" : "+r"(word));
    to[i] = word;
  }
}

inline bool same_words(const Word* a, const Word* b, std::size_t width) {
  Word difference = 0;
  for (std::size_t i = 0; i < width; ++i) {
    difference |= a[i] ^ b[i];
    asm("" : "+r"(difference));
  }
  return difference == 0;
}

inline constexpr std::array<Word, 2> kMixers{0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93};

// A bijection that spreads every input bit over the high bits, and maps only 0 to 0.
constexpr Word scramble(Word word) {
  word *= kMixers[0];
  word ^= word >> 32;
  return word * kMixers[1];
}

}  // namespace tsafe
