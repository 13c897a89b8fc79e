#include "storage/encodings/column_decoder.h"
#include <algorithm>
#include <numeric>
#include "common/vectors/vector_ops.h"
#include "storage/encodings/decimal_floats.h"
#include "storage/encodings/integer_stream.h"

namespace stoa {
namespace {
constexpr int kMaxDepth = 256;

using DecoderPtr = std::unique_ptr<ColumnDecoder>;

/// What the nodes of one column share while they are opened.
struct Opening {
  BinaryReader& in;
  size_t string_bytes;
  size_t next_string_byte = 0;
  int depth = 0;
};

DecoderPtr openNode(Opening& opening, size_t rows);

template <class T>
Buffer<T> readStream(const IntegerStream<T>& stream, const RowSubset& rows) {
  return rows.listed ? stream.fetch(*rows.listed) : stream.decode(rows.begin, rows.end);
}

template <class T, class Make>
Buffer<T> mapRows(const RowSubset& rows, const Make& make) {
  Buffer<T> result(rows.size());
  T* __restrict out = result.data();
  if (rows.listed) {
    for (const UInt32 row : *rows.listed) *out++ = make(row);
  } else {
    for (size_t row = rows.begin; row < rows.end; ++row) *out++ = make(row);
  }
  return result;
}

/// Reads a stream of `count` sizes, and returns where each item starts, and then where the last ends.
Buffer<UInt32> readOffsets(BinaryReader& in, size_t count, UInt64 first, UInt64 limit) {
  Buffer<UInt32> offsets(count + 1);
  const auto sizes = IntegerStream<UInt32>::open(in, count);
  if (count > 0) sizes->decode(0, count, offsets.data());
  offsets[count] = 0;
  UInt64 next = first;
  for (UInt32& offset : offsets) next += std::exchange(offset, static_cast<UInt32>(next));
  if (next > std::min<UInt64>(limit, UINT32_MAX)) in.fail("a column's sizes add up to more than it holds");
  return offsets;
}

template <class T>
class NumberDecoder final : public ColumnDecoder {
 public:
  NumberDecoder(BinaryReader& in, size_t rows, PhysicalType type)
      : type_(type), values_(IntegerStream<T>::open(in, rows)) {}

  Vector read(const RowSubset& rows, const StringBytes& /*strings*/) const override {
    if (values_->isConstant()) {
      return Vector::constant(Vector::flat(type_, 1, values_->decode(0, 1).release()), rows.size());
    }
    return Vector::flat(type_, rows.size(), readStream(*values_, rows).release());
  }

  std::optional<Selection> select(const RowSubset& rows, const StringBytes& /*strings*/,
                                  const ValueTest& test) const override {
    return values_->select(rows.begin, rows.end, [&](Buffer<T> values) {
      const size_t count = values.size();
      return test(Vector::flat(type_, count, std::move(values).release()));
    });
  }

 private:
  PhysicalType type_;
  std::unique_ptr<IntegerStream<T>> values_;
};

class WideDecoder final : public ColumnDecoder {
 public:
  WideDecoder(BinaryReader& in, size_t rows, PhysicalType type)
      : type_(type), low_(IntegerStream<UInt64>::open(in, rows)), high_(IntegerStream<UInt64>::open(in, rows)) {}

  Vector read(const RowSubset& rows, const StringBytes& /*strings*/) const override {
    const Buffer<UInt64> low = readStream(*low_, rows);
    const Buffer<UInt64> high = readStream(*high_, rows);
    Buffer<UInt128> values(rows.size());
    for (size_t i = 0; i < values.size(); ++i) values[i] = UInt128{high[i]} << 64 | low[i];
    return Vector::flat(type_, rows.size(), std::move(values).release());
  }

 private:
  PhysicalType type_;
  std::unique_ptr<IntegerStream<UInt64>> low_;
  std::unique_ptr<IntegerStream<UInt64>> high_;
};

class StringDecoder final : public ColumnDecoder {
 public:
  StringDecoder(Opening& opening, size_t rows) : rows_(rows), entries_(opening.in.readVarint32()) {
    BinaryReader& in = opening.in;
    if (in.readFixed<bool>()) {
      codes_ = IntegerStream<UInt32>::open(in, rows);
      UInt32 highest = 0;
      for (const UInt32 code : codes_->decode(0, rows)) highest = std::max(highest, code);
      if (highest >= entries_) in.fail("a code lies outside its dictionary");
    }
    if (codes_ ? entries_ > rows : entries_ != rows) in.fail("a column has the wrong number of strings");
    offsets_ = readOffsets(in, entries_, opening.next_string_byte, opening.string_bytes);
    opening.next_string_byte = offsets_.back();
  }

  Vector read(const RowSubset& rows, const StringBytes& strings) const override {
    return readEntries(rows, [&](const RowSubset& entries) { return viewsOf(entries, strings); });
  }

  std::optional<Selection> select(const RowSubset& rows, const StringBytes& strings,
                                  const ValueTest& test) const override {
    if (!codes_) return std::nullopt;
    return codes_->select(rows.begin, rows.end, [&](Buffer<UInt32> codes) {
      const auto read = [&](const RowSubset& entries) { return viewsOf(entries, strings); };
      return test(lookUp(std::move(codes), rows.size() == rows_, read));
    });
  }

  Vector readLengths(const RowSubset& rows) const override {
    return readEntries(rows, [&](const RowSubset& entries) {
      const auto length = [offsets = offsets_.data()](size_t entry) { return offsets[entry + 1] - offsets[entry]; };
      return Vector::flat(mapRows<UInt64>(entries, length));
    });
  }

 private:
  Vector viewsOf(const RowSubset& entries, const StringBytes& strings) const {
    const auto view = [offsets = offsets_.data(), bytes = strings.data](size_t entry) {
      return std::string_view(bytes + offsets[entry], offsets[entry + 1] - offsets[entry]);
    };
    return Vector::strings(mapRows<std::string_view>(entries, view), strings.owner);
  }

  template <class Read>
  Vector readEntries(const RowSubset& rows, const Read& read) const {
    if (!codes_) return read(rows);
    if (entries_ == 1) return Vector::constant(read({0, 1}), rows.size());
    return lookUp(readStream(*codes_, rows), rows.size() == rows_, read);
  }

  template <class Read>
  Vector lookUp(Buffer<UInt32> codes, bool all_used, const Read& read) const {
    // For a few rows, looking each one up costs less than listing the dictionary.
    if (codes.size() * 16 < entries_) return read({.listed = codes});
    return Vector::dictionary(Vector::flat(std::move(codes)), read({0, entries_}), all_used);
  }

  size_t rows_;
  UInt32 entries_;
  std::unique_ptr<IntegerStream<UInt32>> codes_;
  Buffer<UInt32> offsets_;
};

class ListDecoder final : public ColumnDecoder {
 public:
  ListDecoder(Opening& opening, size_t rows)
      : offsets_(readOffsets(opening.in, rows, 0, UINT32_MAX)), elements_(openNode(opening, offsets_.back())) {}

  Vector read(const RowSubset& rows, const StringBytes& strings) const override {
    Selection listed;
    UInt32 total = 0;
    Buffer<ListRef> lists = mapRows<ListRef>(rows, [&](size_t row) {
      const UInt32 size = offsets_[row + 1] - offsets_[row];
      if (rows.listed) {
        UInt32* first = listed.extend(size);
        std::iota(first, first + size, offsets_[row]);
      }
      return ListRef{std::exchange(total, total + size), size};
    });
    const RowSubset elements =
        rows.listed ? RowSubset{.listed = listed} : RowSubset{offsets_[rows.begin], offsets_[rows.end]};
    return Vector::list(std::move(lists), elements_->read(elements, strings));
  }

 private:
  Buffer<UInt32> offsets_;
  DecoderPtr elements_;
};

class StructDecoder final : public ColumnDecoder {
 public:
  StructDecoder(Opening& opening, size_t rows) : fields_(opening.in.readCount()) {
    for (DecoderPtr& field : fields_) field = openNode(opening, rows);
  }

  Vector read(const RowSubset& rows, const StringBytes& strings) const override {
    std::vector<Vector> fields;
    fields.reserve(fields_.size());
    for (const DecoderPtr& field : fields_) fields.push_back(field->read(rows, strings));
    return Vector::structure(std::move(fields), rows.size());
  }

 private:
  std::vector<DecoderPtr> fields_;
};

class NullableDecoder final : public ColumnDecoder {
 public:
  NullableDecoder(std::unique_ptr<IntegerStream<UInt8>> nulls, DecoderPtr values)
      : nulls_(std::move(nulls)), values_(std::move(values)) {}

  Vector read(const RowSubset& rows, const StringBytes& strings) const override {
    return addNulls(values_->read(rows, strings), rows);
  }
  Vector readLengths(const RowSubset& rows) const override { return addNulls(values_->readLengths(rows), rows); }

 private:
  /// A dictionary stays one, with a last entry for NULL.
  Vector addNulls(const Vector& values, const RowSubset& rows) const {
    Buffer<UInt8> nulls = readStream(*nulls_, rows);
    if (std::all_of(nulls.begin(), nulls.end(), [](UInt8 is_null) { return is_null == 0; })) return values;
    if (!values.isDictionary()) return flatten(values).withNulls(Vector::flat(std::move(nulls)));
    const Vector& entries = values.values();
    Buffer<UInt32> codes(nulls.size());
    for (size_t i = 0; i < codes.size(); ++i) codes[i] = nulls[i] ? entries.size() : values.codes()[i];
    const Vector pieces[] = {entries, entries.slice(0, 1).withNulls(Vector::flat(Buffer<UInt8>(1, 1)))};
    return Vector::dictionary(Vector::flat(std::move(codes)), concatenate(pieces));
  }

  std::unique_ptr<IntegerStream<UInt8>> nulls_;
  DecoderPtr values_;
};

DecoderPtr openValues(Opening& opening, size_t rows, PhysicalType type) {
  if (type == PhysicalType::String) return std::make_unique<StringDecoder>(opening, rows);
  if (type == PhysicalType::List) return std::make_unique<ListDecoder>(opening, rows);
  if (type == PhysicalType::Struct) return std::make_unique<StructDecoder>(opening, rows);
  if (type == PhysicalType::Int128 || type == PhysicalType::UInt128)
    return std::make_unique<WideDecoder>(opening.in, rows, type);
  if (!isNumber(type)) opening.in.fail("a column has an unknown type");
  return dispatchWidth(widthOf(type), [&]<class T>() -> DecoderPtr {
    return std::make_unique<NumberDecoder<T>>(opening.in, rows, type);
  });
}

DecoderPtr openNode(Opening& opening, size_t rows) {
  if (++opening.depth > kMaxDepth) opening.in.fail("a column nests too deeply");
  const auto tag = opening.in.readFixed<UInt8>();
  const auto type = static_cast<PhysicalType>(tag & ~kDecimalFloatsFlag);
  auto nulls = opening.in.readFixed<bool>() ? IntegerStream<UInt8>::open(opening.in, rows) : nullptr;
  DecoderPtr values =
      tag & kDecimalFloatsFlag ? openDecimalFloats(opening.in, rows, type) : openValues(opening, rows, type);
  --opening.depth;
  if (!nulls) return values;
  return std::make_unique<NullableDecoder>(std::move(nulls), std::move(values));
}
}  // namespace

std::unique_ptr<ColumnDecoder> ColumnDecoder::open(BinaryReader& streams, size_t rows, size_t string_bytes) {
  Opening opening{streams, string_bytes};
  return openNode(opening, rows);
}

std::optional<Selection> ColumnDecoder::select(const RowSubset& /*rows*/, const StringBytes& /*strings*/,
                                               const ValueTest& /*test*/) const {
  return std::nullopt;
}

Vector ColumnDecoder::readLengths(const RowSubset& /*rows*/) const {
  throw Error(ErrorCode::CORRUPTED_DATA, "A column that should hold strings does not");
}
}  // namespace stoa
