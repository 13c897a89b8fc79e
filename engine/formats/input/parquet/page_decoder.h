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
/// The decimal places of the timestamps that INT96 values are turned into.
constexpr int kInt96Scale = 6;

/// `column` is not nested. It and `pool` must outlive the reader.
std::unique_ptr<ParquetColumnReader> makePageDecoder(const parquet::ColumnDescriptor& column,
                                                     std::unique_ptr<parquet::PageReader> pages,
                                                     arrow::MemoryPool& pool);
}  // namespace stoa
