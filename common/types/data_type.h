// Logical types: what SQL sees.
#pragma once
#include <memory>
#include <span>
#include <string>
#include <vector>
#include "common/types/physical_type.h"

namespace stoa {
class Value;

enum class TypeId : UInt8 {
  UInt8,
  UInt16,
  UInt32,
  UInt64,
  Int8,
  Int16,
  Int32,
  Int64,
  Float32,
  Float64,
  Bool,         ///< UInt8: 0 or 1.
  String,       ///< Any bytes.
  Date,         ///< UInt16: days since 1970-01-01.
  DateTime,     ///< UInt32: Unix seconds.
  Date32,       ///< Int32: days since 1970-01-01.
  DateTime64,   ///< Int64: Unix seconds times 10^scale.
  Decimal,      ///< Int32, Int64 or Int128, for up to 9, 18 or 38 digits: the value times 10^scale.
  Enum8,        ///< Int8.
  Enum16,       ///< Int16.
  FixedString,  ///< String, of exactly length() bytes. Only a NULL slot may hold fewer.
  UUID,         ///< UInt128: the second half of its text is the high word, which is how ClickHouse orders them.
  IPv4,         ///< UInt32: the address as a number.
  IPv6,         ///< UInt128: the address as a number.
  Interval,     ///< Int64: a count of units.
  Nothing,      ///< UInt8: the type of NULL and of the elements of [].
  Array,        ///< List.
  Tuple,        ///< Struct.
  Map,          ///< A List of Struct(key, value).
};

enum class IntervalUnit : UInt8 {
  Nanosecond,
  Microsecond,
  Millisecond,
  Second,
  Minute,
  Hour,
  Day,
  Week,
  Month,
  Quarter,
  Year
};
/// As in the type's name: "Day" for IntervalDay.
std::string_view unitName(IntervalUnit unit);

struct EnumValue {
  std::string name;
  Int16 number;
  bool operator==(const EnumValue&) const = default;
};

constexpr int kMaxDecimalDigits = 38;

/// For an `exponent` from 0 to kMaxDecimalDigits.
Int128 powerOfTen(int exponent);

/// A cheap value. Nullable and LowCardinality are flags on a type, not wrappers around it.
class DataType {
 public:
  /// For types without parameters. Implicit, so that a TypeId serves wherever a type is wanted.
  DataType(TypeId id = TypeId::Nothing) : id_(id) {}  // NOLINT(google-explicit-constructor)
  /// The number or string type that is stored as `physical`.
  static DataType of(PhysicalType physical);
  /// An empty `time_zone` stands for the query's.
  static DataType dateTime(std::string time_zone);
  // These throw ARGUMENT_OUT_OF_BOUND if there is no such type.
  static DataType dateTime64(Int64 scale, std::string time_zone = {});
  static DataType decimal(Int64 precision, Int64 scale);
  static DataType fixedString(Int64 length);
  /// `id` is Enum8 or Enum16, and holds the numbers. Names and numbers are distinct.
  static DataType enumeration(TypeId id, std::vector<EnumValue> values);
  static DataType interval(IntervalUnit unit);
  static DataType array(DataType element);
  static DataType tuple(std::vector<DataType> fields, std::vector<std::string> names = {});
  static DataType map(DataType key, DataType value);

  TypeId id() const { return id_; }
  PhysicalType physical() const;
  bool isNullable() const { return nullable_; }
  bool isLowCardinality() const { return low_cardinality_; }
  /// Bool counts as an unsigned integer here, as it does in arithmetic.
  bool isInteger() const { return id_ <= TypeId::Int64 || id_ == TypeId::Bool; }
  bool isSignedInteger() const { return id_ >= TypeId::Int8 && id_ <= TypeId::Int64; }
  bool isFloat() const { return id_ == TypeId::Float32 || id_ == TypeId::Float64; }
  /// A Decimal is none: its kernels must mind the scale.
  bool isNumber() const { return id_ <= TypeId::Bool; }
  bool isString() const { return id_ == TypeId::String; }
  bool isDecimal() const { return id_ == TypeId::Decimal; }
  bool isEnum() const { return id_ == TypeId::Enum8 || id_ == TypeId::Enum16; }
  bool isStringOrFixedString() const { return id_ == TypeId::String || id_ == TypeId::FixedString; }
  bool isDate() const { return id_ == TypeId::Date || id_ == TypeId::Date32; }
  bool isTime() const { return id_ == TypeId::DateTime || id_ == TypeId::DateTime64; }
  bool isDateOrTime() const { return id_ >= TypeId::Date && id_ <= TypeId::DateTime64; }
  bool isNested() const { return id_ >= TypeId::Array; }

  DataType withNullable(bool nullable = true) const;
  DataType withLowCardinality(bool low_cardinality = true) const;
  /// Without Nullable and LowCardinality.
  DataType plain() const { return withNullable(false).withLowCardinality(false); }

  /// The zone that the type names, or empty.
  std::string_view timeZone() const;
  /// Marks the type of a table's column. If it names no zone, toHour and its kin read it in the server's zone, whatever
  /// the query's, as in ClickHouse. The mark is no part of the type's name or identity.
  DataType asStored(bool stored = true) const;
  bool isStored() const { return stored_; }
  /// Of a Decimal.
  int precision() const;
  /// The digits after the point of a Decimal or DateTime64; 0 for other types.
  int scale() const;
  /// Of a FixedString.
  size_t length() const;
  IntervalUnit intervalUnit() const;
  /// In the order of their numbers.
  std::span<const EnumValue> enumValues() const;
  /// An Array's element, a Tuple's fields, or a Map's one entry type: Tuple(key, value).
  std::span<const DataType> children() const;
  /// Empty unless this is a Tuple with named fields.
  std::span<const std::string> fieldNames() const;

  /// NULL if nullable, else zero, empty, or an Enum's first value.
  Value defaultValue() const;
  /// ClickHouse's spelling, such as `LowCardinality(Nullable(String))`.
  std::string name() const;
  bool operator==(const DataType& other) const;

 private:
  struct Parameters;
  DataType(TypeId id, Parameters parameters);

  TypeId id_;
  bool nullable_ = false;
  bool low_cardinality_ = false;
  bool stored_ = false;
  std::shared_ptr<const Parameters> parameters_;
};

struct NamedType {
  std::string name;
  DataType type;
};
/// The names and types of a block's columns.
using Schema = std::vector<NamedType>;
}  // namespace stoa
