// Reads the Parquet columns that the page decoder does not, nested ones above all, through Arrow's arrays.
#pragma once
#include "engine/formats/input/parquet/parquet_file.h"

namespace parquet {
class ParquetFileReader;
}

namespace stoa {
class ChargedPool;

/// Thread-safe. Columns are numbered as the file's top-level fields are.
class LibraryColumns {
 public:
  virtual ~LibraryColumns() = default;
  virtual DataType typeOf(size_t column) const = 0;
  virtual std::unique_ptr<ParquetColumnReader> open(size_t row_group, size_t column) const = 0;
};

std::unique_ptr<LibraryColumns> openLibraryColumns(std::unique_ptr<parquet::ParquetFileReader> file,
                                                   std::shared_ptr<ChargedPool> pool,
                                                   std::shared_ptr<DecompressionLimit> limit);
}  // namespace stoa
