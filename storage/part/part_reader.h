// Reads one part file through the buffer pool.
#pragma once
#include <optional>
#include <string>
#include "common/types/value.h"
#include "common/vectors/vector.h"

namespace stoa {
class BufferPool;

constexpr size_t kGranuleRows = 8192;

/// The bytes of a part, wherever they are. Thread-safe. Holding one keeps the file from being deleted.
class PartFile {
 public:
  virtual ~PartFile() = default;
  /// Never reused within a data directory.
  virtual UInt64 id() const = 0;
  virtual UInt64 size() const = 0;
  /// For errors: says which part of which table this is.
  virtual std::string describe() const = 0;
  /// Fills all of `target`, or throws.
  virtual void read(UInt64 offset, std::span<char> target) const = 0;
};

/// What some rows of a column lie within.
struct ColumnBounds {
  /// Of the values that are neither NULL nor NaN; both NULL if there are none. Long strings are cut short, `max`
  /// upwards, and then `exact` is false. A NULL `max` beside a `min` means no upper bound.
  Value min;
  Value max;
  bool exact = true;
  bool has_null = false;
  bool has_nan = false;
};

struct RowGroup {
  UInt64 first_row;
  UInt32 rows;
  /// Granules are numbered through the whole part. A row group's last one may be short.
  UInt32 first_granule;
  UInt32 granules;
};

/// Some rows of a row group: those `listed`, ascending, or if there is no list, the range from `begin` to `end`.
struct RowSubset {
  UInt32 begin = 0;
  UInt32 end = 0;
  std::optional<Rows> listed;

  size_t size() const { return listed ? listed->size() : end - begin; }
};

/// Cheap to make once the footer is in the pool. Thread-safe. Damage gives an error that names the part.
class PartReader {
 public:
  PartReader(std::shared_ptr<const PartFile> file, BufferPool& pool);

  UInt64 id() const { return file_->id(); }
  UInt32 schemaVersion() const;
  std::span<const RowGroup> rowGroups() const;
  size_t granuleCount() const;
  /// The position that the calls below know a column by; none if the part was written without it.
  std::optional<size_t> findColumn(UInt32 column_id) const;

  /// Nested columns have no bounds.
  std::optional<ColumnBounds> partBounds(size_t column) const;
  std::optional<ColumnBounds> rowGroupBounds(size_t column, size_t row_group) const;
  std::optional<ColumnBounds> granuleBounds(size_t column, size_t granule) const;
  /// The sparse primary index: for each key expression, its value at each granule's first row, then at the last row.
  std::span<const Vector> primaryIndex() const;

  Vector read(size_t column, size_t row_group, const RowSubset& rows) const;
  /// The lengths of a string column as UInt64, without reading its bytes.
  Vector readLengths(size_t column, size_t row_group, const RowSubset& rows) const;
  /// What reading the column's row group puts in the pool: a measure of its cost.
  size_t chunkBytes(size_t column, size_t row_group) const;

 private:
  struct Footer;
  class Chunk;
  std::shared_ptr<const PartFile> file_;
  BufferPool* pool_;
  std::shared_ptr<const Footer> footer_;
};
}  // namespace stoa
