// The light encodings of a stream of integers. Every column is a tree of such streams, and bytes.
#pragma once
#include "common/types/physical_type.h"

namespace stoa {
/// A stream begins with this byte. Its length and width are known from outside; stream(n) is a nested stream.
enum class IntegerEncoding : UInt8 {
  Packed,      ///< Bits, base, the whole blocks bit-packed, the rest plain. With 0 bits, a constant.
  Sparse,      ///< The usual value, a count k, 32-bit stream(k) of the other values' rows, stream(k) of those values.
  LongRuns,    ///< A count k, 32-bit stream(k) of the rows where runs start, stream(k) of their values.
  ShortRuns,   ///< A count k, a bitmap of the rows where runs start, stream(k) of their values.
  Delta,       ///< A stream of each value minus the one before it; the first value stands before it, plain.
  Dictionary,  ///< A count k, stream(k) of the distinct values, a 16-bit stream of indexes into them.
};
}  // namespace stoa
