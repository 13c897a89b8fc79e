// Growable arrays whose memory is charged to the current budget.
#pragma once
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>
#include "common/memory/memory_budget.h"

namespace stoa {
/// Bytes that may be read, and overwritten, past the capacity of any Buffer, so that kernels need no scalar tail.
constexpr size_t kBufferPadding = 64;

/// An untyped, charged allocation.
class Allocation {
 public:
  Allocation() = default;
  Allocation(Allocation&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), charge_(std::move(other.charge_)) {}
  Allocation& operator=(Allocation&& other) noexcept;
  ~Allocation();

  /// Makes room for `count` items, keeping the first `kept_bytes`.
  void grow(size_t count, size_t item_bytes, size_t kept_bytes);
  void* data() const { return data_; }
  size_t bytes() const { return charge_.bytes(); }

 private:
  void* data_ = nullptr;
  MemoryCharge charge_;
};

/// Like a move-only std::vector of plain values, except that new elements are left uninitialised.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(size_t size) { resize(size); }
  Buffer(size_t size, T value) : Buffer(size) {
    for (T& item : *this) item = value;
  }
  Buffer(Buffer&& other) noexcept : memory_(std::move(other.memory_)), size_(std::exchange(other.size_, 0)) {}
  Buffer& operator=(Buffer&& other) noexcept {
    memory_ = std::move(other.memory_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }
  ~Buffer() = default;

  T* data() { return static_cast<T*>(memory_.data()); }
  const T* data() const { return static_cast<const T*>(memory_.data()); }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  size_t capacity() const { return memory_.bytes() / sizeof(T); }
  T& operator[](size_t index) { return data()[index]; }
  const T& operator[](size_t index) const { return data()[index]; }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  T& back() { return data()[size_ - 1]; }

  /// At least doubles the capacity when it has to grow.
  void reserve(size_t size) {
    if (size > capacity() || !data()) [[unlikely]] {
      memory_.grow(size > 2 * capacity() ? size : 2 * capacity(), sizeof(T), size_ * sizeof(T));
    }
  }
  void resize(size_t size) {
    reserve(size);
    size_ = size;
  }
  void clear() { size_ = 0; }
  /// Adds `count` uninitialised elements and returns the first.
  T* extend(size_t count) {
    resize(size_ + count);
    return end() - count;
  }
  void append(T value) { *extend(1) = value; }
  void append(std::span<const T> values) {
    if (!values.empty()) std::memcpy(extend(values.size()), values.data(), values.size_bytes());
  }

  /// Gives up the memory, which stays at its address.
  Allocation release() && {
    size_ = 0;
    return std::move(memory_);
  }

 private:
  Allocation memory_;
  size_t size_ = 0;
};
}  // namespace stoa
