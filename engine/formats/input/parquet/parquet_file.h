// A Parquet file's columns as vectors. Hides Arrow's libraries, which are slow to compile.
#pragma once
#include "common/io/file_system.h"
#include "engine/formats/input/typed/value_fitting.h"
#include "storage/part/column_bounds.h"

namespace stoa {
class DecompressionLimit;

/// Reads one column of one row group from its start. Must not outlive its file.
class ParquetColumnReader {
 public:
  virtual ~ParquetColumnReader() = default;
  /// Exactly `rows` rows.
  virtual SentValues read(size_t rows) = 0;
};

/// Thread-safe. Damage shows as any kind of exception, here or in a column's reader.
class ParquetFile {
 public:
  struct RowGroup {
    UInt64 rows;
    UInt64 uncompressed_bytes;
  };
  struct ByteRange {
    UInt64 begin;
    UInt64 end;
  };

  virtual ~ParquetFile() = default;
  /// Of the top-level columns.
  virtual std::span<const std::string> names() const = 0;
  /// The type that holds the column's values best. Throws if there is none.
  virtual DataType typeOf(size_t column) const = 0;
  virtual std::span<const RowGroup> rowGroups() const = 0;
  /// All that reading the row group may touch.
  virtual ByteRange bytesOf(size_t row_group) const = 0;
  /// Whether reading each column once is sure to read no byte twice.
  virtual bool readsBytesOnce() const = 0;
  /// By the footer's statistics, for values that are read as `wanted`.
  virtual std::optional<ColumnBounds> boundsOf(size_t row_group, size_t column, const DataType& wanted) const = 0;
  /// Its values come in any type that suits them; `wanted` only decides how finely INT96 times are read.
  virtual std::unique_ptr<ParquetColumnReader> openColumn(size_t row_group, size_t column,
                                                          const DataType& wanted) const = 0;
};

/// Arrow's memory is charged to the current budget, and it starts no threads.
std::unique_ptr<ParquetFile> openParquetFile(std::shared_ptr<const ReadableFile> file,
                                             std::shared_ptr<DecompressionLimit> limit);
}  // namespace stoa
