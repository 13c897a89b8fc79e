// Decodes the pages of a Parquet column into vectors.
#pragma once
#include "engine/formats/input/parquet/parquet_file.h"

namespace arrow {
class MemoryPool;
}
namespace parquet {
class ColumnDescriptor;
class PageReader;
}  // namespace parquet

namespace stoa {
/// `column` is not nested, and `type` is stored as its values are; INT96 times are given the scale of `type`.
/// `column`, `pool` and `limit` must outlive the reader.
std::unique_ptr<ParquetColumnReader> makePageDecoder(const parquet::ColumnDescriptor& column, const DataType& type,
                                                     std::unique_ptr<parquet::PageReader> pages,
                                                     arrow::MemoryPool& pool, DecompressionLimit& limit);
}  // namespace stoa
