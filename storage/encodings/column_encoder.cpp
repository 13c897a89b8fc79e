#include "storage/encodings/column_encoder.h"
#include "common/vectors/vector_ops.h"
#include "storage/encodings/decimal_floats.h"
#include "storage/encodings/integer_encoder.h"
#include "storage/encodings/string_dictionary.h"

namespace stoa {
namespace {
void encodeStrings(const Vector& dictionary, EncodedColumn& out) {
  const bool has_codes = isWorthCodes(dictionary);
  const Vector entries = has_codes ? dictionary.values() : flatten(dictionary);
  out.streams.writeVarint(entries.size());
  out.streams.writeFixed(has_codes);
  if (has_codes) encodeIntegers(dictionary.codeVector().span<UInt32>(), out.streams);

  const auto texts = entries.span<std::string_view>();
  const std::span<UInt32> lengths(out.string_lengths.extend(texts.size()), texts.size());
  size_t bytes = out.string_bytes.size();
  for (size_t i = 0; i < texts.size(); ++i) {
    lengths[i] = static_cast<UInt32>(texts[i].size());
    bytes += texts[i].size();
  }
  if (bytes > UINT32_MAX) {
    throw Error(ErrorCode::TOO_LARGE_STRING_SIZE,
                "One column of one row group holds {} bytes of strings (limit: 4 GiB)", bytes);
  }
  encodeIntegers<UInt32>(lengths, out.streams);
  out.string_bytes.reserve(bytes);
  for (const std::string_view text : texts) out.string_bytes.append(text);
}

void encodeWide(std::span<const UInt128> values, EncodedColumn& out) {
  Buffer<UInt64> words(values.size());
  for (const int shift : {0, 64}) {
    for (size_t row = 0; row < values.size(); ++row) words[row] = static_cast<UInt64>(values[row] >> shift);
    encodeIntegers<UInt64>(words, out.streams);
  }
}

void encodeNode(const Vector& values, const Vector& dictionary, EncodedColumn& out) {
  const Vector flat = values.type() == PhysicalType::List ? packLists(values) : flatten(values);
  const std::optional<DecimalExponents> exponents = chooseDecimalExponents(flat);
  out.streams.writeFixed<UInt8>(static_cast<UInt8>(flat.type()) | (exponents ? kDecimalFloatsFlag : 0));
  out.streams.writeFixed(flat.nulls() != nullptr);
  if (flat.nulls()) encodeIntegers<UInt8>({flat.nulls(), flat.size()}, out.streams);

  if (flat.type() == PhysicalType::String) {
    encodeStrings(dictionary ? dictionary : buildDictionary(flat), out);
  } else if (flat.type() == PhysicalType::List) {
    Buffer<UInt32> sizes(flat.size());
    for (size_t row = 0; row < flat.size(); ++row) sizes[row] = flat.data<ListRef>()[row].size;
    encodeIntegers<UInt32>(sizes, out.streams);
  } else if (flat.type() == PhysicalType::Struct) {
    out.streams.writeVarint(flat.children().size());
  } else if (exponents) {
    encodeDecimalFloats(flat.span<Float64>(), *exponents, out.streams);
  } else if (isWide(flat.type())) {
    encodeWide(flat.span<UInt128>(), out);
  } else {
    dispatchWidth(widthOf(flat.type()), [&]<class T> { encodeIntegers(flat.span<T>(), out.streams); });
  }
  for (const Vector& child : flat.children()) encodeNode(child, {}, out);
}
}  // namespace

EncodedColumn encodeColumn(const Vector& values, const Vector& dictionary) {
  EncodedColumn encoded;
  encodeNode(values, dictionary, encoded);
  return encoded;
}
}  // namespace stoa
