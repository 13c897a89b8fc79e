#include "engine/formats/arrow/from_arrow.h"
#include <arrow/array/data.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/decimal.h>
#include <arrow/util/float16.h>
#include <algorithm>
#include <numeric>
#include "common/time/calendar.h"
#include "common/types/decimal.h"
#include "common/vectors/string_builder.h"
#include "engine/formats/arrow/arrow_types.h"
#include "engine/formats/binary/fixed_bytes.h"
#include "engine/functions/casts/number_vectors.h"

namespace stoa {
namespace {
using Id = arrow::Type;

/// Puts the point before the last `scale` digits, and drops the zeros that end the fraction.
std::string placePoint(std::string digits, size_t scale) {
  const size_t sign = digits.starts_with('-') ? 1 : 0;
  if (digits.size() - sign <= scale) digits.insert(sign, scale + 1 - (digits.size() - sign), '0');
  digits.insert(digits.size() - scale, ".");
  digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.ends_with('.')) digits.pop_back();
  return digits;
}

std::string timeOfDayText(Int64 ticks, int scale) {
  const auto unit = static_cast<Int64>(powerOfTen(scale));
  const Int64 seconds = ticks / unit;
  if (ticks < 0 || seconds > kSecondsPerDay)
    throw Error(ErrorCode::INCORRECT_DATA, "a time of day lies outside the day");
  const std::string text = fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  return scale == 0 ? text : fmt::format("{}.{:0{}}", text, ticks % unit, scale);
}

/// Converts chosen rows of one array. Going by row numbers serves slices, lists, dictionaries and NULL structs alike.
class Converter {
 public:
  static constexpr Int64 kNull = -1;

  /// `rows` are within the array, or kNull.
  Converter(const arrow::ArrayData& array, Buffer<Int64> rows, const Owner& owner)
      : array_(array), type_(storageOf(*array.type)), rows_(std::move(rows)), owner_(owner) {
    const bool has_bitmap = !array.buffers.empty() && array.buffers[0] && array.null_count != 0;
    for (Int64& row : rows_) {
      if (row == kNull) continue;
      row += array.offset;
      if (type_.id() == Id::NA || (has_bitmap && !bitAt(0, row))) row = kNull;
    }
  }

  Vector convert(const DataType& type) const {
    if (type_.id() == Id::DICTIONARY) return Converter(*array_.dictionary, codes(), owner_).convert(type);
    Vector slots = values(type);
    if (std::find(rows_.begin(), rows_.end(), kNull) == rows_.end()) return slots;
    Buffer<UInt8> nulls(rows_.size());
    std::transform(rows_.begin(), rows_.end(), nulls.begin(), [](Int64 row) { return row == kNull; });
    return slots.withNulls(Vector::flat(std::move(nulls)));
  }

 private:
  std::string_view buffer(size_t index) const {
    const auto& bytes = array_.buffers[index];
    return bytes ? std::string_view(*bytes) : std::string_view();
  }
  bool bitAt(size_t index, Int64 row) const { return (array_.buffers[index]->data()[row >> 3] >> (row & 7) & 1) != 0; }
  /// The buffers of a file need not be aligned.
  template <class T>
  T at(Int64 row) const {
    T value;
    std::memcpy(&value, array_.buffers[1]->data() + row * sizeof(T), sizeof(T));
    return value;
  }
  Int64 signedAt(Int64 row, bool is_large) const { return is_large ? at<Int64>(row) : at<Int32>(row); }
  std::string_view slotAt(Int64 row, size_t width) const { return buffer(1).substr(row * width, width); }

  template <class T>
  Buffer<T> each(auto value_at) const {
    Buffer<T> values(rows_.size());
    for (size_t index = 0; index < values.size(); ++index)
      values[index] = rows_[index] == kNull ? T() : value_at(rows_[index]);
    return values;
  }

  static void checkRange(Int64 begin, Int64 end, Int64 size) {
    if (begin >= 0 && begin <= end && end <= size) return;
    throw Error(ErrorCode::INCORRECT_DATA, "the offsets {} and {} do not lie in order within {} items", begin, end,
                size);
  }

  Vector values(const DataType& type) const {
    if (type.id() == TypeId::Tuple) return tuples(type);
    if (type.isNested()) return lists(type);
    if (type.isString()) return arrow::is_decimal(type_.id()) || arrow::is_time(type_.id()) ? texts() : strings();
    if (type.id() == TypeId::FixedString) return strings();
    if (type.id() == TypeId::UUID) return fromNetworkBytes(strings(), type);
    if (type.isDecimal()) return decimals(type);
    if (type_.id() == Id::BOOL || type_.id() == Id::NA)
      return Vector::flat(each<UInt8>([&](Int64 row) { return bitAt(1, row); }));
    if (type_.id() == Id::HALF_FLOAT) {
      return Vector::flat(
          each<Float32>([&](Int64 row) { return arrow::util::Float16::FromBits(at<UInt16>(row)).ToFloat(); }));
    }
    if (type_.id() == Id::DATE64) return Vector::flat(each<Int32>([&](Int64 row) { return dayAt(row); }));
    return numbers(type.physical());
  }

  Vector numbers(PhysicalType type) const {
    const auto load = [&]<class T> { return Vector::flat(each<T>([&](Int64 row) { return at<T>(row); })); };
    return dispatchWidth(widthOf(type), load).reinterpret(type);
  }

  Int32 dayAt(Int64 row) const {
    constexpr Int64 kMillisecondsPerDay = 1000 * Int64{kSecondsPerDay};
    return static_cast<Int32>(
        std::clamp<Int64>(floorDivide(at<Int64>(row), kMillisecondsPerDay), INT32_MIN, INT32_MAX));
  }

  Vector decimals(const DataType& type) const {
    const size_t width = type_.byte_width();
    const auto [min, max] = integerLimits(type.physical());
    const auto digits_at = [&, min = min, max = max](Int64 row) {
      const Int128 digits =
          width <= sizeof(Int64) ? signedAt(row, width == sizeof(Int64)) : at<Int128>(row * width / 16);
      if (digits >= min && digits <= max && (width <= 16 || at<Int128>(2 * row + 1) == digits >> 127)) return digits;
      throw Error(ErrorCode::INCORRECT_DATA, "a value has more digits than its type, {}", type.plain().name());
    };
    return convertNumbers(Vector::flat(each<Int128>(digits_at)), type.physical());
  }

  std::string textAt(Int64 row) const {
    if (arrow::is_time(type_.id())) {
      return timeOfDayText(signedAt(row, type_.id() == Id::TIME64), scaleOf(as<arrow::TimeType>(type_).unit()));
    }
    if (type_.id() != Id::DECIMAL256) throw Error(ErrorCode::INCORRECT_DATA, "a decimal's scale exceeds its size");
    const arrow::Decimal256 digits(reinterpret_cast<const UInt8*>(slotAt(row, type_.byte_width()).data()));
    return placePoint(digits.ToIntegerString(), as<arrow::DecimalType>(type_).scale());
  }

  Vector texts() const {
    StringBuilder texts(rows_.size());
    for (const Int64 row : rows_) texts.append(row == kNull ? "" : textAt(row));
    return std::move(texts).finish();
  }

  static std::string_view between(std::string_view bytes, Int64 begin, Int64 end) {
    checkRange(begin, end, static_cast<Int64>(bytes.size()));
    return bytes.substr(begin, end - begin);
  }

  /// Four 32-bit words: the length, then either the bytes, or their start, a buffer's number and an offset.
  std::string_view viewAt(Int64 row) const {
    constexpr size_t kViewBytes = 16;
    constexpr Int32 kMaxInlineBytes = 12;
    const auto length = at<Int32>(4 * row);
    if (length <= kMaxInlineBytes) return between(slotAt(row, kViewBytes).substr(sizeof(length)), 0, length);
    const size_t index = size_t{at<UInt32>(4 * row + 2)} + 2;
    const Int64 offset = at<Int32>(4 * row + 3);
    return between(index < array_.buffers.size() ? buffer(index) : "", offset, offset + length);
  }

  Vector strings() const {
    const auto views = [&](auto view_at) { return Vector::strings(each<std::string_view>(view_at), {owner_}); };
    if (arrow::is_binary_view_like(type_.id())) return views([&](Int64 row) { return viewAt(row); });
    if (type_.id() == Id::FIXED_SIZE_BINARY)
      return views([&, width = type_.byte_width()](Int64 row) { return slotAt(row, width); });
    return views([&, bytes = buffer(2), is_large = arrow::is_large_binary_like(type_.id())](Int64 row) {
      return between(bytes, signedAt(row, is_large), signedAt(row + 1, is_large));
    });
  }

  Buffer<Int64> codes() const {
    const DataType index = typeFromArrow({"", as<arrow::DictionaryType>(type_).index_type()});
    const Vector sent = convertNumbers(numbers(index.physical()), PhysicalType::Int64);
    Buffer<Int64> codes(rows_.size(), kNull);
    for (size_t row = 0; row < codes.size(); ++row) {
      if (rows_[row] == kNull) continue;
      codes[row] = sent.data<Int64>()[row];
      if (codes[row] >= 0 && codes[row] < array_.dictionary->length) continue;
      throw Error(ErrorCode::INCORRECT_DATA, "the code {} lies outside a dictionary of {} entries", codes[row],
                  array_.dictionary->length);
    }
    return codes;
  }

  Vector lists(const DataType& type) const {
    const arrow::ArrayData& child = *array_.child_data[0];
    const bool is_fixed = type_.id() == Id::FIXED_SIZE_LIST;
    const auto start_of = [&](Int64 row) {
      return is_fixed ? row * as<arrow::FixedSizeListType>(type_).list_size()
                      : signedAt(row, type_.id() == Id::LARGE_LIST);
    };
    Buffer<ListRef> lists(rows_.size());
    Buffer<Int64> elements;
    for (size_t index = 0; index < lists.size(); ++index) {
      const Int64 row = rows_[index];
      const auto [begin, end] = row == kNull ? std::pair<Int64, Int64>() : std::pair(start_of(row), start_of(row + 1));
      checkRange(begin, end, child.length);
      const size_t size = end - begin;
      if (size > UINT32_MAX - elements.size())
        throw Error(ErrorCode::TOO_LARGE_ARRAY_SIZE, "a list claims {} elements", size);
      lists[index] = {static_cast<UInt32>(elements.size()), static_cast<UInt32>(size)};
      Int64* first = elements.extend(size);
      std::iota(first, first + size, begin);
    }
    return Vector::list(std::move(lists), Converter(child, std::move(elements), owner_).convert(type.children()[0]));
  }

  Vector tuples(const DataType& type) const {
    std::vector<Vector> fields;
    for (const DataType& field : type.children()) {
      Buffer<Int64> rows;
      rows.append(rows_);
      fields.push_back(Converter(*array_.child_data[fields.size()], std::move(rows), owner_).convert(field));
    }
    return Vector::structure(std::move(fields), rows_.size());
  }

  const arrow::ArrayData& array_;
  const arrow::DataType& type_;
  /// With the array's offset added, and kNull for its NULLs too.
  Buffer<Int64> rows_;
  const Owner& owner_;
};
}  // namespace

SentValues fromArrow(const DataType& type, const arrow::ArrayData& array, size_t offset, size_t rows,
                     const Owner& owner) {
  Buffer<Int64> numbers(rows);
  std::iota(numbers.begin(), numbers.end(), offset);
  return {type, Converter(array, std::move(numbers), owner).convert(type)};
}
}  // namespace stoa
