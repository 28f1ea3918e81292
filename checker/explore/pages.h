// Zeroed words straight from the system, in huge pages where it has them. They cost memory only
// once touched, and a search's random accesses miss the TLB far less.
#pragma once

#include <cstddef>

#include "checker/explore/packing.h"

namespace tsafe {

// Throws std::bad_alloc when the system refuses.
class Pages {
 public:
  static constexpr std::size_t kHugePageWords = (std::size_t{2} << 20) / sizeof(Word);

  explicit Pages(std::size_t words);
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages();

  [[nodiscard]] Word* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }

  // Keeps the contents without copying them, though their address may change.
  void extend(std::size_t words);
  // Gives the memory of these words back.
  void discard(std::size_t first, std::size_t words) const;
  void swap(Pages& other) noexcept;

 private:
  Word* data_;
  std::size_t size_;
};

}  // namespace tsafe
