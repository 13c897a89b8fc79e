// A bump allocator for many small values that die together.
#pragma once
#include <string_view>
#include <vector>
#include "common/memory/buffer.h"

namespace stoa {
/// Charged to the current budget. Addresses are stable, and readable for kBufferPadding bytes past their end.
class Arena {
 public:
  /// Unaligned.
  char* allocate(size_t bytes) {
    if (bytes > left_ || !next_) [[unlikely]]
      addChunk(bytes);
    left_ -= bytes;
    return std::exchange(next_, next_ + bytes);
  }
  /// Aligned to 8 bytes.
  char* allocateAligned(size_t bytes);
  std::string_view copy(std::string_view text) {
    char* target = allocate(text.size());
    if (!text.empty()) std::memcpy(target, text.data(), text.size());
    return {target, text.size()};
  }
  /// Takes back the last `bytes` of the latest allocation.
  void giveBack(size_t bytes) {
    next_ -= bytes;
    left_ += bytes;
  }
  size_t allocatedBytes() const { return allocated_; }

 private:
  void addChunk(size_t min_bytes);

  std::vector<Buffer<char>> chunks_;
  char* next_ = nullptr;
  size_t left_ = 0;
  size_t allocated_ = 0;
};
}  // namespace stoa
