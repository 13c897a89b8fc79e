// Little-endian serialisation for the metadata in stored files.
#pragma once
#include <bit>
#include <cstring>
#include <span>
#include <string>
#include <vector>
#include "common/types/value.h"

namespace stoa {
static_assert(std::endian::native == std::endian::little);

/// Appends to a string. What each call writes is part of the storage format.
class BinaryWriter {
 public:
  template <class T>
    requires FixedWidth<T> || std::is_enum_v<T>
  void writeFixed(T number) {
    bytes_.append(reinterpret_cast<const char*>(&number), sizeof(T));
  }
  /// Seven bits a byte, the lowest first.
  void writeVarint(UInt64 number);
  /// Zigzag, then as a varint.
  void writeSignedVarint(Int64 number);
  void writeBytes(std::string_view bytes) { bytes_.append(bytes); }
  /// Its length, then its bytes.
  void writeString(std::string_view text);
  /// Its kind, then its content.
  void writeValue(const Value& value);
  /// Their count, then each.
  void writeValues(std::span<const Value> values);

  size_t size() const { return bytes_.size(); }
  std::string_view view() const { return bytes_; }
  std::string finish() && { return std::move(bytes_); }

 private:
  std::string bytes_;
};

/// Reads what a BinaryWriter wrote. Whatever the bytes are, it stays within them or throws CORRUPTED_DATA.
class BinaryReader {
 public:
  /// `source` names the bytes in errors. Both must outlive the reader, and `bytes` the views that it returns.
  BinaryReader(std::string_view bytes, std::string_view source) : rest_(bytes), source_(source) {}

  /// The caller checks the range of an enum.
  template <class T>
    requires FixedWidth<T> || std::is_enum_v<T>
  T readFixed() {
    if constexpr (std::is_same_v<T, bool>) {
      return readFixed<UInt8>() != 0;
    } else {
      T number;
      std::memcpy(&number, readBytes(sizeof(T)).data(), sizeof(T));
      return number;
    }
  }
  UInt64 readVarint();
  UInt32 readVarint32();
  Int64 readSignedVarint();
  /// A varint that counts items of at least a byte each, which follow. So it is safe to allocate that many.
  size_t readCount();
  std::string_view readBytes(size_t count) {
    if (count > rest_.size()) [[unlikely]]
      fail("it ends too early");
    const std::string_view bytes(rest_.data(), count);
    rest_.remove_prefix(count);
    return bytes;
  }
  std::string_view readString() { return readBytes(readVarint()); }
  Value readValue() { return readValue(0); }
  std::vector<Value> readValues() { return readValues(0); }

  std::string_view rest() const { return rest_; }
  bool atEnd() const { return rest_.empty(); }
  void expectEnd() const;
  /// Throws CORRUPTED_DATA: "<source> is damaged: <problem>".
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  Value readValue(size_t depth);
  std::vector<Value> readValues(size_t depth);

  std::string_view rest_;
  std::string_view source_;
};
}  // namespace stoa
