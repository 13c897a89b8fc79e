// Reads one part file through the buffer pool.
#pragma once
#include <optional>
#include <string>
#include "storage/encodings/column_decoder.h"
#include "storage/part/column_bounds.h"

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
  /// A hint: the range will be read soon.
  virtual void readAhead(UInt64 /*offset*/, UInt64 /*bytes*/) const {}
};

struct RowGroup {
  UInt64 first_row;
  UInt32 rows;
  /// Granules are numbered through the whole part. A row group's last one may be short.
  UInt32 first_granule;
  UInt32 granules;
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
  /// See ColumnDecoder::select(). `rows` are a range.
  std::optional<Selection> select(size_t column, size_t row_group, const RowSubset& rows, const ValueTest& test) const;
  /// Starts fetching from the disk what read(), or else readLengths(), would not find in the pool.
  void readAhead(size_t column, size_t row_group, bool lengths_only) const;
  /// Of a PartContent::Summary, which is found like a column: a flat string for each granule of the row group.
  Vector readSummaries(size_t column, size_t row_group) const;
  /// What reading the column's row group puts in the pool: a measure of its cost.
  size_t chunkBytes(size_t column, size_t row_group) const;
  /// The same for all row groups, by the column's id: 0 if the part lacks it.
  size_t columnBytes(UInt32 column_id) const;

 private:
  struct Footer;
  struct Streams;
  std::optional<ColumnBounds> bounds(size_t column, size_t index) const;
  std::shared_ptr<const Streams> streams(size_t column, size_t row_group) const;
  StringBytes stringBytes(size_t column, size_t row_group) const;

  std::shared_ptr<const PartFile> file_;
  BufferPool* pool_;
  std::shared_ptr<const Footer> footer_;
};
}  // namespace stoa
