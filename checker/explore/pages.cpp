#include "checker/explore/pages.h"

#include <sys/mman.h>

#include <new>
#include <utility>

namespace tsafe {
namespace {

Word* checked(void* address, std::size_t words) {
  if (address == MAP_FAILED) throw std::bad_alloc();
  madvise(address, words * sizeof(Word), MADV_HUGEPAGE);
  return static_cast<Word*>(address);
}

}  // namespace

Pages::Pages(std::size_t words)
    : data_(checked(mmap(nullptr, words * sizeof(Word), PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
                    words)),
      size_(words) {}

Pages::~Pages() { munmap(data_, size_ * sizeof(Word)); }

void Pages::extend(std::size_t words) {
  data_ = checked(mremap(data_, size_ * sizeof(Word), words * sizeof(Word), MREMAP_MAYMOVE), words);
  size_ = words;
}

void Pages::discard(std::size_t first, std::size_t words) const {
  madvise(data_ + first, words * sizeof(Word), MADV_DONTNEED);
}

void Pages::swap(Pages& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
}

}  // namespace tsafe
