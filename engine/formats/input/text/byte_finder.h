// Finds a format's special characters, looking at 64 bytes at a time.
#pragma once
#include <algorithm>
#include <array>
#include <bit>
#include "common/memory/buffer.h"

namespace stoa {
/// Remembers the matches among the bytes it saw last, so that a short field costs a shift and a bit count.
template <size_t kCount>
class ByteFinder {
 public:
  /// `text` must lie in a Buffer, whose padding may be read.
  ByteFinder(std::string_view text, std::array<char, kCount> wanted) : end_(text.end()), wanted_(wanted) {
    load(text.begin());
  }

  /// The first wanted byte from `from` on, or the end of the text.
  const char* find(const char* from) {
    if (const auto offset = static_cast<size_t>(from - window_); offset < kWindowBytes) [[likely]] {
      if (const uint64_t rest = matches_ >> offset) return from + std::countr_zero(rest);
      from = window_ + kWindowBytes;
    }
    for (; from < end_; from += kWindowBytes) {
      load(from);
      if (matches_) return from + std::countr_zero(matches_);
    }
    return end_;
  }

 private:
  static constexpr size_t kWindowBytes = 64;
  static_assert(kWindowBytes <= kBufferPadding);
  using Bytes = char __attribute__((ext_vector_type(kWindowBytes)));
  using Bits = bool __attribute__((ext_vector_type(kWindowBytes)));

  void load(const char* from) {
    Bytes bytes;
    std::memcpy(&bytes, from, kWindowBytes);
    auto equal = bytes == wanted_[0];
    for (size_t index = 1; index < kCount; ++index) equal |= bytes == wanted_[index];
    window_ = from;
    matches_ = __builtin_bit_cast(uint64_t, __builtin_convertvector(equal, Bits));
    if (const auto left = static_cast<size_t>(end_ - from); left < kWindowBytes) matches_ &= (uint64_t{1} << left) - 1;
  }

  const char* const end_;
  const std::array<char, kCount> wanted_;
  const char* window_ = nullptr;
  uint64_t matches_ = 0;
};
}  // namespace stoa
