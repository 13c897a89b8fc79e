// The bytes that binary formats have for values of a fixed size.
#pragma once
#include "common/text/text_buffer.h"
#include "common/types/data_type.h"
#include "common/vectors/vector.h"

namespace stoa {
/// For any type that is neither nested nor String.
size_t fixedSizeOf(const DataType& type);

/// Appends the rows of a flat vector as ClickHouse's formats have them: little-endian, but an IPv6 in network order.
void writeFixed(const DataType& type, const Vector& values, TextBuffer& out);
/// The reverse. `nulls` is empty, or has a 1 for each row whose slot must be cleared; the result has no NULLs yet.
Vector readFixed(const DataType& type, std::string_view bytes, std::span<const UInt8> nulls);

/// Turns a UUID or IPv6 into the number whose bytes in memory are in the order of its text, and back.
UInt128 swapWithNetworkOrder(UInt128 value, TypeId type);
/// UUIDs or IPv6 addresses from flat strings of 16 bytes. An empty one gives zero.
Vector fromNetworkBytes(const Vector& strings, const DataType& type);

/// Seven bits a byte, the lowest first.
void writeVarint(UInt64 number, TextBuffer& out);
inline void writeSized(std::string_view text, TextBuffer& out) {
  writeVarint(text.size(), out);
  out.append(text);
}

template <class T>
std::string_view bytesOf(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}
}  // namespace stoa
