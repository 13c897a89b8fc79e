// A Parquet file's columns as vectors. Hides Arrow's libraries, which are slow to compile.
#pragma once
#include "common/io/file_system.h"
#include "common/vectors/vector.h"

namespace stoa {
/// What a column's stored values mean.
struct ParquetColumn {
  enum class Kind : UInt8 {
    Number,
    Bool,  ///< Int32: 0 or 1.
    String,
    Date,       ///< Int32: days since 1970-01-01.
    Timestamp,  ///< Int64: Unix time with `scale` decimal places.
    Decimal,    ///< With `scale` decimal places: an integer, or a string of big-endian bytes.
    Unsupported,
  };
  std::string name;
  Kind kind = Kind::Unsupported;
  int scale = 0;
  /// Its integers come as signed ones with the same bits.
  bool is_unsigned = false;
  /// For errors.
  std::string type_name;
};

/// Numbers are flat, of 32 or 64 bits. Strings are flat or a dictionary.
struct ParquetValues {
  /// Zero or empty where the file has NULL.
  Vector values;
  /// No vector if no row is NULL.
  Vector null_map;
};

/// Reads one column of one row group from its start. Must not outlive its file.
class ParquetColumnReader {
 public:
  virtual ~ParquetColumnReader() = default;
  /// Exactly `rows` rows.
  virtual ParquetValues read(size_t rows) = 0;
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
  /// The top-level columns; nested ones are Unsupported.
  virtual std::span<const ParquetColumn> columns() const = 0;
  virtual std::span<const RowGroup> rowGroups() const = 0;
  /// All that reading the row group may touch.
  virtual ByteRange bytesOf(size_t row_group) const = 0;
  virtual std::unique_ptr<ParquetColumnReader> openColumn(size_t row_group, size_t column) const = 0;
};

/// Arrow's memory is charged to the current budget, and it starts no threads.
std::unique_ptr<ParquetFile> openParquetFile(std::shared_ptr<const ReadableFile> file);
}  // namespace stoa
