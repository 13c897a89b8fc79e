#include "common/io/binary.h"

namespace stoa {
namespace {
/// Stored, and so kept apart from Value::Kind, which may change.
enum class ValueTag : UInt8 { Null, Unsigned, Signed, Float, String, List, WideUnsigned, WideSigned };

constexpr size_t kMaxValueDepth = 256;
}  // namespace

void BinaryWriter::writeVarint(UInt64 number) {
  for (; number >= 0x80; number >>= 7) bytes_.push_back(static_cast<char>(number | 0x80));
  bytes_.push_back(static_cast<char>(number));
}

void BinaryWriter::writeSignedVarint(Int64 number) {
  writeVarint((static_cast<UInt64>(number) << 1) ^ static_cast<UInt64>(number >> 63));
}

void BinaryWriter::writeString(std::string_view text) {
  writeVarint(text.size());
  writeBytes(text);
}

void BinaryWriter::writeValue(const Value& value) {
  switch (value.kind()) {
    case Value::Kind::Null:
      return writeFixed(ValueTag::Null);
    case Value::Kind::Unsigned:
      writeFixed(ValueTag::Unsigned);
      return writeVarint(value.as<UInt64>());
    case Value::Kind::Signed:
      writeFixed(ValueTag::Signed);
      return writeSignedVarint(value.as<Int64>());
    case Value::Kind::Float:
      writeFixed(ValueTag::Float);
      return writeFixed(value.as<Float64>());
    case Value::Kind::WideUnsigned:
    case Value::Kind::WideSigned:
      writeFixed(value.kind() == Value::Kind::WideSigned ? ValueTag::WideSigned : ValueTag::WideUnsigned);
      return writeFixed(value.as<UInt128>());
    case Value::Kind::String:
      writeFixed(ValueTag::String);
      return writeString(value.string());
    case Value::Kind::List:
      writeFixed(ValueTag::List);
      return writeValues(value.list());
  }
}

void BinaryWriter::writeValues(std::span<const Value> values) {
  writeVarint(values.size());
  for (const Value& value : values) writeValue(value);
}

UInt64 BinaryReader::readVarint() {
  UInt64 number = 0;
  for (int shift = 0;; shift += 7) {
    const auto byte = readFixed<UInt8>();
    if (shift == 63 && byte > 1) fail("a number has more than 64 bits");
    number |= static_cast<UInt64>(byte & 0x7F) << shift;
    if (byte < 0x80) return number;
  }
}

UInt32 BinaryReader::readVarint32() {
  const UInt64 number = readVarint();
  if (number > UINT32_MAX) fail("a number has more than 32 bits");
  return static_cast<UInt32>(number);
}

Int64 BinaryReader::readSignedVarint() {
  const UInt64 zigzag = readVarint();
  return static_cast<Int64>((zigzag >> 1) ^ (0 - (zigzag & 1)));
}

size_t BinaryReader::readCount() {
  const UInt64 count = readVarint();
  if (count > rest_.size()) fail("it counts more items than it holds");
  return count;
}

Value BinaryReader::readValue(size_t depth) {
  switch (readFixed<ValueTag>()) {
    case ValueTag::Null:
      return {};
    case ValueTag::Unsigned:
      return Value(readVarint());
    case ValueTag::Signed:
      return Value(readSignedVarint());
    case ValueTag::Float:
      return Value(readFixed<Float64>());
    case ValueTag::WideUnsigned:
      return Value(readFixed<UInt128>());
    case ValueTag::WideSigned:
      return Value(readFixed<Int128>());
    case ValueTag::String:
      return Value(readString());
    case ValueTag::List:
      return Value(readValues(depth + 1));
  }
  fail("a value is of an unknown kind");
}

std::vector<Value> BinaryReader::readValues(size_t depth) {
  if (depth > kMaxValueDepth) fail("a value is nested too deeply");
  std::vector<Value> values(readCount());
  for (Value& value : values) value = readValue(depth);
  return values;
}

void BinaryReader::expectEnd() const {
  if (!atEnd()) fail("it has bytes past its end");
}

void BinaryReader::fail(std::string_view problem) const {
  throw Error(ErrorCode::CORRUPTED_DATA, "{} is damaged: {}", source_, problem);
}
}  // namespace stoa
