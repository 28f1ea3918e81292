// See parallel_for.h.
#pragma once

#include <algorithm>

namespace tbb {

template <class Items, class Less>
void parallel_sort(Items& items, const Less& less) {
  std::sort(items.begin(), items.end(), less);
}

}  // namespace tbb
