#include "common/memory/arena.h"
#include <algorithm>
#include <cstdint>

namespace stoa {
char* Arena::allocateAligned(size_t bytes) {
  const size_t skip = -reinterpret_cast<uintptr_t>(next_) & 7;
  if (skip + bytes > left_) {
    addChunk(bytes);
  } else if (skip > 0) {
    allocate(skip);
  }
  return allocate(bytes);
}

void Arena::addChunk(size_t min_bytes) {
  // Doubling, up to a cap that bounds the unused tail. The padding rounds each size up to an allocator's size class.
  constexpr size_t kFirstBytes = 512;
  constexpr size_t kLargestBytes = size_t{1} << 20;
  const size_t usual = std::min(kLargestBytes, kFirstBytes << std::min<size_t>(2 * chunks_.size(), 16));
  const size_t bytes = std::max(min_bytes, usual - kBufferPadding);
  next_ = chunks_.emplace_back(bytes).data();
  left_ = bytes;
  allocated_ += bytes;
}
}  // namespace stoa
