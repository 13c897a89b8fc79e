#include "engine/formats/arrow/to_arrow.h"
#include <arrow/array/data.h>
#include <arrow/extension/uuid.h>
#include <arrow/record_batch.h>
#include <algorithm>
#include "common/types/decimal.h"
#include "common/types/enum_names.h"
#include "common/vectors/vector_ops.h"
#include "engine/formats/arrow/arrow_adapters.h"
#include "engine/formats/arrow/arrow_types.h"
#include "engine/formats/binary/fixed_bytes.h"
#include "engine/functions/casts/number_vectors.h"

namespace stoa {
namespace {
using Id = arrow::Type;

std::shared_ptr<arrow::DataType> numberType(PhysicalType type) {
  const std::shared_ptr<arrow::DataType> by_physical[] = {
      arrow::uint8(), arrow::uint16(), arrow::uint32(), arrow::uint64(),  arrow::int8(),
      arrow::int16(), arrow::int32(),  arrow::int64(),  arrow::float32(), arrow::float64()};
  STOA_CHECK(isNumber(type));
  return by_physical[static_cast<size_t>(type)];
}

/// Adds the buffers of one array, from a flat vector.
class BufferWriter {
 public:
  BufferWriter(arrow::ArrayData& array, arrow::MemoryPool& pool) : array_(array), pool_(pool) {}

  void addValidity(const Vector& values) {
    const UInt8* nulls = values.nulls();
    array_.null_count = nulls ? std::count(nulls, nulls + values.size(), 1) : 0;
    if (array_.null_count == 0) {
      array_.buffers.emplace_back();
    } else {
      addBits({nulls, values.size()}, false);
    }
  }

  void addOffsets(size_t rows, auto size_of) {
    const std::span<Int32> offsets = add<Int32>(rows + 1);
    UInt64 total = 0;
    for (size_t row = 0; row < rows; ++row) {
      total += size_of(row);
      offsets[row + 1] = static_cast<Int32>(total);
    }
    if (total <= INT32_MAX) return;
    throw Error(ErrorCode::TOO_LARGE_ARRAY_SIZE, "A column of one block exceeds Arrow's 2 GiB. Lower max_block_size");
  }

  void addScalars(const DataType& type, const Vector& values, bool for_parquet) {
    const Id::type id = array_.type->id();
    if (id == Id::BOOL) return addBits(values.span<UInt8>(), true);
    if (id == Id::STRING || id == Id::BINARY) return addStrings(type.isEnum() ? enumNames(type, values) : values);
    if (id == Id::TIMESTAMP) return addTimes(type, values);
    if (id == Id::DATE32) return addBytes(TypeId::Int32, convertNumbers(values, PhysicalType::Int32));
    if (id == Id::DECIMAL128) return addDecimals(type, values, for_parquet);
    if (type.id() != TypeId::UUID) return addBytes(type, values);
    addBytes(type, mapValues<UInt128>(values, [](UInt128 uuid) { return swapWithNetworkOrder(uuid, TypeId::UUID); }));
  }

 private:
  /// Zeroed, so that nothing that the memory held before reaches the file.
  template <class T>
  std::span<T> add(size_t count) {
    const std::shared_ptr buffer = valueOf(arrow::AllocateBuffer(static_cast<int64_t>(count * sizeof(T)), &pool_));
    std::memset(buffer->mutable_data(), 0, buffer->capacity());
    array_.buffers.push_back(buffer);
    return {buffer->template mutable_data_as<T>(), count};
  }

  void addBits(std::span<const UInt8> flags, bool set_when) {
    const std::span<UInt8> bits = add<UInt8>((flags.size() + 7) / 8);
    for (size_t row = 0; row < flags.size(); ++row)
      bits[row / 8] |= ((flags[row] != 0) == set_when ? 1 : 0) << (row % 8);
  }

  void addBytes(const DataType& type, const Vector& values) {
    TextBuffer bytes;
    writeFixed(type, values, bytes);
    std::ranges::copy(bytes.view(), add<char>(bytes.size()).begin());
  }

  void addStrings(const Vector& strings) {
    const auto text_at = [&](size_t row) { return strings.isNull(row) ? "" : strings.data<std::string_view>()[row]; };
    addOffsets(strings.size(), [&](size_t row) { return text_at(row).size(); });
    char* out = add<char>(array_.buffers.back()->data_as<Int32>()[strings.size()]).data();
    for (size_t row = 0; row < strings.size(); ++row) out += text_at(row).copy(out, SIZE_MAX);
  }

  static Vector enumNames(const DataType& type, const Vector& values) {
    const Vector numbers = convertNumbers(values, PhysicalType::Int16);
    Buffer<std::string_view> names(values.size(), "");
    for (size_t row = 0; row < names.size(); ++row) {
      if (const EnumValue* value = findEnumValue(type, numbers.data<Int16>()[row])) names[row] = value->name;
    }
    return Vector::strings(std::move(names), {}).withNulls(values.nullMap());
  }

  void addTimes(const DataType& type, const Vector& values) {
    const Vector ticks = convertNumbers(values, PhysicalType::Int64);
    const auto factor =
        static_cast<Int64>(powerOfTen(scaleOf(as<arrow::TimestampType>(*array_.type).unit()) - type.scale()));
    const std::span<Int64> times = add<Int64>(values.size());
    for (size_t row = 0; row < times.size(); ++row) {
      if (values.isNull(row) || !__builtin_mul_overflow(ticks.data<Int64>()[row], factor, &times[row])) continue;
      throw Error(ErrorCode::DECIMAL_OVERFLOW, "A value of {} is too far off for a count of nanoseconds", type.name());
    }
  }

  /// Parquet keeps only the bytes that the precision calls for.
  void addDecimals(const DataType& type, const Vector& values, bool check_precision) {
    const Vector digits = convertNumbers(values, PhysicalType::Int128);
    const auto limit = static_cast<UInt128>(powerOfTen(type.precision()));
    for (size_t row = 0; check_precision && row < values.size(); ++row) {
      if (values.isNull(row) || magnitudeOf(digits.data<Int128>()[row]) < limit) continue;
      throw Error(ErrorCode::DECIMAL_OVERFLOW, "A value has more digits than its type, {}. Cast it to a wider one",
                  type.name());
    }
    addBytes(type, digits);
  }

  arrow::ArrayData& array_;
  arrow::MemoryPool& pool_;
};
}  // namespace

ArrowExporter::ArrowExporter(Schema schema, ArrowStyle style, arrow::MemoryPool& pool)
    : schema_(std::move(schema)), style_(std::move(style)), pool_(pool) {
  arrow::FieldVector fields;
  for (const NamedType& column : schema_) fields.push_back(fieldOf(column.name, column.type));
  arrow_schema_ = arrow::schema(std::move(fields));
}

std::shared_ptr<arrow::Field> ArrowExporter::fieldOf(std::string name, const DataType& type) const {
  const bool is_coded = style_.dictionaries && type.isLowCardinality();
  return arrow::field(std::move(name), is_coded ? arrow::dictionary(arrow::int32(), typeOf(type)) : typeOf(type),
                      type.isNullable() || type.id() == TypeId::Nothing);
}

std::shared_ptr<arrow::DataType> ArrowExporter::typeOf(const DataType& type) const {
  if (type.isNested()) return nestedTypeOf(type);
  if (type.id() == TypeId::Nothing) return arrow::null();
  if (type.id() == TypeId::Bool) return arrow::boolean();
  if (type.isString()) return style_.strings_as_text ? arrow::utf8() : arrow::binary();
  if (type.isEnum() && style_.for_parquet) return arrow::utf8();
  if (type.isDate()) return arrow::date32();
  if (type.isDecimal()) return arrow::decimal128(type.precision(), type.scale());
  if (type.id() == TypeId::UUID) return arrow::extension::uuid();
  if (type.id() == TypeId::FixedString || type.id() == TypeId::IPv6) {
    return arrow::fixed_size_binary(static_cast<Int32>(fixedSizeOf(type)));
  }
  const auto unit = static_cast<arrow::TimeUnit::type>((type.scale() + 2) / 3);
  if (type.isTime() && style_.for_parquet) return arrow::timestamp(std::max(unit, arrow::TimeUnit::MILLI), "UTC");
  if (type.id() == TypeId::DateTime64) {
    return arrow::timestamp(unit, type.timeZone().empty() ? style_.time_zone : std::string(type.timeZone()));
  }
  if (type.id() == TypeId::Interval && type.intervalUnit() <= IntervalUnit::Second) {
    return arrow::duration(
        static_cast<arrow::TimeUnit::type>(arrow::TimeUnit::NANO - static_cast<int>(type.intervalUnit())));
  }
  return numberType(type.physical());
}

std::shared_ptr<arrow::DataType> ArrowExporter::nestedTypeOf(const DataType& type) const {
  if (type.id() == TypeId::Array) return arrow::list(fieldOf("item", type.children()[0]));
  if (type.id() == TypeId::Map) {
    const std::span<const DataType> entry = type.children()[0].children();
    // Only an empty map has keys of no type, and a key may not be NULL.
    const DataType key = entry[0].id() == TypeId::Nothing ? TypeId::UInt8 : entry[0];
    return std::make_shared<arrow::MapType>(fieldOf("key", key), fieldOf("value", entry[1]));
  }
  arrow::FieldVector fields;
  for (const DataType& field : type.children()) {
    const size_t index = fields.size();
    fields.push_back(fieldOf(type.fieldNames().empty() ? std::to_string(index + 1) : type.fieldNames()[index], field));
  }
  return arrow::struct_(fields);
}

void ArrowExporter::addDictionary(const DataType& type, const Vector& column, arrow::ArrayData& array) {
  // NULLs are in the codes' bitmap, so they need no entry.
  if (next_coder_ == coders_.size()) coders_.emplace_back(type.plain());
  DictionaryCoder& coder = coders_[next_coder_++];
  BufferWriter(array, pool_).addScalars(TypeId::UInt32, Vector::flat(coder.code(column)), false);
  array.dictionary = arrayOf(type.plain(), as<arrow::DictionaryType>(*array.type).value_type(), coder.entries());
}

std::shared_ptr<arrow::ArrayData> ArrowExporter::arrayOf(const DataType& type,
                                                         const std::shared_ptr<arrow::DataType>& target,
                                                         const Vector& column) {
  const auto rows = static_cast<int64_t>(column.size());
  if (target->id() == Id::NA) return arrow::ArrayData::Make(target, rows, {nullptr}, rows);
  auto array = std::make_shared<arrow::ArrayData>(target, rows);
  const Vector flat = type.physical() == PhysicalType::List ? packLists(column) : flatten(column);
  BufferWriter buffers(*array, pool_);
  buffers.addValidity(flat);
  if (target->id() == Id::DICTIONARY) {
    addDictionary(type, column, *array);
  } else if (type.physical() == PhysicalType::List) {
    buffers.addOffsets(flat.size(), [&](size_t row) { return flat.data<ListRef>()[row].size; });
  } else if (!type.isNested()) {
    buffers.addScalars(type, flat, style_.for_parquet);
  }
  for (int child = 0; child < target->num_fields(); ++child) {
    array->child_data.push_back(arrayOf(type.children()[child], target->field(child)->type(), flat.children()[child]));
  }
  return array;
}

std::shared_ptr<arrow::RecordBatch> ArrowExporter::batchOf(const Block& block) {
  next_coder_ = 0;
  arrow::ArrayDataVector arrays;
  for (const auto& field : arrow_schema_->fields()) {
    arrays.push_back(arrayOf(schema_[arrays.size()].type, field->type(), block.columns[arrays.size()]));
  }
  return arrow::RecordBatch::Make(arrow_schema_, static_cast<int64_t>(block.rows), std::move(arrays));
}
}  // namespace stoa
