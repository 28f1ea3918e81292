#pragma once

#include <algorithm>
#include <cstdint>

namespace tsafe {

// Tries to drop ever shorter ranges from a sequence, until no single item can go or `size()` gives
// zero. `drop(begin, end)` says whether it did; the end may lie past the last item.
template <class Size, class Drop>
void drop_by_halves(const Size& size, const Drop& drop) {
  for (std::uint32_t chunk = (size() + 1) / 2; chunk > 0;) {
    const std::uint32_t before = size();
    for (std::uint32_t begin = 0; begin < size();) {
      if (!drop(begin, begin + chunk)) begin += chunk;
    }
    if (chunk == 1 && size() == before) return;
    chunk = (std::min<std::uint32_t>(chunk, size()) + 1) / 2;
  }
}

}  // namespace tsafe
