// Turns some rows of an encoded column back into a vector.
#pragma once
#include <functional>
#include <optional>
#include "common/io/binary.h"
#include "common/vectors/vector.h"

namespace stoa {
/// Some rows of a row group: those `listed`, ascending, or if there is no list, the range from `begin` to `end`.
struct RowSubset {
  UInt32 begin = 0;
  UInt32 end = 0;
  std::optional<Rows> listed;

  size_t size() const { return listed ? listed->size() : end - begin; }
};

/// Where an EncodedColumn's `string_bytes` lie.
struct StringBytes {
  const char* data = nullptr;
  StringOwner owner;
};

/// Says which of some values pass a test, in order.
using ValueTest = std::function<Selection(const Vector&)>;

/// Points into the encoded streams, which must outlive it. Thread-safe.
class ColumnDecoder {
 public:
  /// Checks that decoding will stay within the streams, and within `string_bytes` bytes of strings.
  static std::unique_ptr<ColumnDecoder> open(BinaryReader& streams, size_t rows, size_t string_bytes);
  virtual ~ColumnDecoder() = default;

  virtual Vector read(const RowSubset& rows, const StringBytes& strings) const = 0;
  /// Of a string column, as UInt64.
  virtual Vector readLengths(const RowSubset& rows) const;
  /// The rows of a range that pass, counted from its beginning, if the column is stored as long runs or as a usual
  /// value with exceptions: then each of those is tested once, and no row is decoded.
  virtual std::optional<Selection> select(const RowSubset& rows, const StringBytes& strings,
                                          const ValueTest& test) const;
};
}  // namespace stoa
