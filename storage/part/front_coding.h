// Leaves out of each string of a page the start that it shares with the one before it.
//
// The coded form is a string that holds two varints for each piece, the bytes shared and the bytes that follow, and
// then all the bytes that follow.
#pragma once
#include <span>
#include "common/io/binary.h"
#include "common/memory/buffer.h"

namespace stoa {
/// Codes consecutive pages of one run of strings. A page's end may cut a string into pieces.
class FrontCoder {
 public:
  /// Of the strings; they must outlive this.
  explicit FrontCoder(std::span<const UInt32> lengths) : lengths_(lengths) {}

  /// Valid until the next call.
  std::string_view encode(std::string_view page);

 private:
  std::span<const UInt32> lengths_;
  size_t left_of_string_ = 0;
  Buffer<char> suffixes_;
  Buffer<char> coded_;
};

/// Fills all of `page`, or throws an error that names `source`.
void decodeFrontCoded(std::string_view coded, std::span<char> page, std::string_view source);
}  // namespace stoa
