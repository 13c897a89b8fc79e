// Decodes a stream of integers: a range of it, or single rows.
#pragma once
#include <functional>
#include <memory>
#include <optional>
#include "common/io/binary.h"
#include "common/vectors/vector.h"

namespace stoa {
/// Points into the encoded bytes, which must outlive it. T is UInt8, UInt16, UInt32 or UInt64. Thread-safe.
template <class T>
class IntegerStream {
 public:
  /// Reads a stream of `size` values, and checks that decoding it will stay within bounds.
  static std::unique_ptr<IntegerStream> open(BinaryReader& in, size_t size, int depth = 0);
  virtual ~IntegerStream() = default;

  /// `out` is a Buffer: its padding may be overwritten. The range is not empty.
  virtual void decode(size_t begin, size_t end, T* out) const = 0;
  /// `rows` is not empty and never descends.
  virtual void fetch(Rows rows, T* out) const = 0;
  virtual bool isConstant() const { return false; }

  /// Says which of some values pass a test, in order.
  using Test = std::function<Selection(Buffer<T>)>;
  /// The rows of a range that pass, counted from its beginning, if they can be found by testing far fewer values than
  /// there are rows.
  virtual std::optional<Selection> select(size_t /*begin*/, size_t /*end*/, const Test& /*test*/) const {
    return std::nullopt;
  }

  Buffer<T> decode(size_t begin, size_t end) const {
    Buffer<T> values(end - begin);
    if (begin < end) decode(begin, end, values.data());
    return values;
  }
  Buffer<T> fetch(Rows rows) const {
    Buffer<T> values(rows.size());
    if (!rows.empty()) fetch(rows, values.data());
    return values;
  }
};

extern template class IntegerStream<UInt8>;
extern template class IntegerStream<UInt16>;
extern template class IntegerStream<UInt32>;
extern template class IntegerStream<UInt64>;
}  // namespace stoa
