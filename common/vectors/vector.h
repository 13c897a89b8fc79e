// A column's values for one block of rows.
#pragma once
#include <memory>
#include <span>
#include <vector>
#include "common/memory/buffer.h"
#include "common/types/physical_type.h"

namespace stoa {
class DataType;
class Value;

/// Keeps memory alive that something else points into.
using Owner = std::shared_ptr<const void>;

/// Who keeps the bytes behind a vector's string views alive.
struct StringOwner {
  Owner owner;
  /// The bytes are pages of the buffer pool, which are in memory anyway: holding `owner` is cheaper than copying.
  bool pooled = false;
  UInt32 page_kibibytes = 0;  ///< How much of the pool `owner` keeps from being evicted.
};

/// An immutable, shared array of values: copying one copies a pointer. It has one of three encodings:
///
///   Flat        data<T>()[row], NULL where nulls()[row] is 1. A NULL slot holds any valid value.
///   Constant    every row is row 0 of values().
///   Dictionary  a row is row codes()[row] of values(). Entries may repeat, be NULL, or be unused.
///
/// values() is always flat, and so are the children of lists and structs. A vector of a Nullable type need not have
/// nulls(); one of another type never has. Strings are not padded: never read past a view's end.
class Vector {
 public:
  enum class Encoding : UInt8 { Flat, Constant, Dictionary };

  /// No vector; only good for assigning to and testing.
  Vector() = default;
  explicit operator bool() const { return body_ != nullptr; }

  template <FixedWidth T>
  static Vector flat(Buffer<T> values) {
    const size_t rows = values.size();
    return flat(physicalTypeOf<T>(), rows, std::move(values).release());
  }
  static Vector flat(PhysicalType type, size_t rows, Allocation values);
  static Vector strings(Buffer<std::string_view> views, StringOwner bytes);
  static Vector list(Buffer<ListRef> lists, const Vector& elements);
  static Vector structure(std::vector<Vector> fields, size_t rows);
  /// `rows` times the first row of `value`.
  static Vector constant(const Vector& value, size_t rows);
  static Vector constant(const DataType& type, const Value& value, size_t rows);
  /// `codes` is a flat UInt32 vector. `all_used` promises that every entry has a row.
  static Vector dictionary(Vector codes, const Vector& values, bool all_used = false);
  /// The values must suit the type's physical form; nothing is parsed or checked for range.
  static Vector fromValues(const DataType& type, std::span<const Value> values);

  PhysicalType type() const { return body_->type; }
  Encoding encoding() const { return body_->encoding; }
  bool isFlat() const { return encoding() == Encoding::Flat; }
  bool isConstant() const { return encoding() == Encoding::Constant; }
  bool isDictionary() const { return encoding() == Encoding::Dictionary; }
  size_t size() const { return body_->rows; }

  // Flat vectors.
  template <class T>
  const T* data() const {
    return static_cast<const T*>(body_->data);
  }
  template <class T>
  std::span<const T> span() const {
    return {data<T>(), size()};
  }
  /// One byte a row, or null if no row is NULL.
  const UInt8* nulls() const { return body_->nulls; }
  /// nulls() as a flat UInt8 vector, or no vector.
  Vector nullMap() const;
  /// A list's elements, or a struct's fields.
  std::span<const Vector> children() const { return body_->children; }
  /// The same values with `null_map` (flat UInt8 of 0 and 1, or no vector) in place of nulls().
  Vector withNulls(const Vector& null_map) const;
  /// The same bytes as another fixed-width type of the same width.
  Vector reinterpret(PhysicalType type) const;

  // Constant and dictionary vectors.
  const Vector& values() const { return body_->children[0]; }
  const Vector& codeVector() const { return body_->children[1]; }
  const UInt32* codes() const { return codeVector().data<UInt32>(); }
  bool allEntriesUsed() const { return body_->all_used; }

  // Any vector.
  const StringOwner& stringOwner() const { return isFlat() ? body_->strings : values().stringOwner(); }
  bool mayHaveNulls() const { return (isFlat() ? nulls() : values().nulls()) != nullptr; }
  /// The flat vector that holds this one's values, and where in it a row is.
  const Vector& base() const { return isFlat() ? *this : values(); }
  size_t baseRow(size_t row) const { return isFlat() ? row : isConstant() ? 0 : codes()[row]; }
  bool isNull(size_t row) const { return mayHaveNulls() && base().nulls()[baseRow(row)]; }
  Value valueAt(size_t row) const;
  /// Shares memory with this vector.
  Vector slice(size_t offset, size_t rows) const;

 private:
  struct Body {
    PhysicalType type;
    Encoding encoding = Encoding::Flat;
    bool all_used = false;
    size_t rows = 0;
    const void* data = nullptr;
    const UInt8* nulls = nullptr;
    Owner data_owner;
    Owner nulls_owner;
    StringOwner strings;
    std::vector<Vector> children;
  };
  explicit Vector(Body body);
  static Body flatBody(PhysicalType type, size_t rows, Allocation values);

  std::shared_ptr<const Body> body_;
};

/// Row numbers within a block.
using Selection = Buffer<UInt32>;
using Rows = std::span<const UInt32>;

/// No source makes a larger block.
constexpr size_t kMaxBlockRows = 65536;

/// Some rows of several columns. `rows` counts them even when no column is needed.
struct Block {
  std::vector<Vector> columns;
  size_t rows = 0;
};
}  // namespace stoa
