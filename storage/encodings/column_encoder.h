// Encodes a vector as a tree of integer streams, with the bytes of its strings apart.
//
// A node is its PhysicalType, a flag for a stream of NULL flags and that stream, and then:
//   a number  a stream of its bits
//   Float64   the same, or with kDecimalFloatsFlag in the type's byte, what decimal_floats.h describes
//   128 bits  a stream of the low words, and one of the high words
//   String    a count of entries, a flag for a stream of codes and that stream, a stream of the entries' lengths
//   List      a stream of sizes, and a node of all the elements
//   Struct    a count of fields, and a node for each
#pragma once
#include "common/io/binary.h"
#include "common/vectors/vector.h"

namespace stoa {
struct EncodedColumn {
  BinaryWriter streams;
  Buffer<char> string_bytes;
  /// Of the strings that make up `string_bytes`. They are in `streams` too.
  Buffer<UInt32> string_lengths;
};

/// `dictionary`, if given, is buildDictionary(values), sorted or not.
EncodedColumn encodeColumn(const Vector& values, const Vector& dictionary = {});
}  // namespace stoa
