#include "common/memory/buffer.h"
#include <cstdlib>
#include <new>
#include "common/error.h"
#include "common/memory/huge_pages.h"

namespace stoa {
Allocation& Allocation::operator=(Allocation&& other) noexcept {
  std::free(std::exchange(data_, std::exchange(other.data_, nullptr)));
  charge_ = std::move(other.charge_);
  return *this;
}

Allocation::~Allocation() { std::free(data_); }

void Allocation::grow(size_t count, size_t item_bytes, size_t kept_bytes) {
  constexpr size_t kLargestBytes = size_t{1} << 46;
  if (count > kLargestBytes / item_bytes) {
    throw Error(ErrorCode::MEMORY_LIMIT_EXCEEDED, "Memory limit exceeded: attempt to allocate {} values", count);
  }
  Allocation larger;
  larger.charge_.resize(count * item_bytes);
  larger.data_ = allocateBytes(count * item_bytes + kBufferPadding);
  if (!larger.data_) throw std::bad_alloc();
  if (kept_bytes > 0) std::memcpy(larger.data_, data_, kept_bytes);
  *this = std::move(larger);
}
}  // namespace stoa
