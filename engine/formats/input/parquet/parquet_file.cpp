// Reads a Parquet file's footer: its columns and row groups.
#include "engine/formats/input/parquet/parquet_file.h"
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>
#include <parquet/statistics.h>
#include <algorithm>
#include <bit>
#include "engine/formats/arrow/arrow_adapters.h"
#include "engine/formats/input/parquet/column_statistics.h"
#include "engine/formats/input/parquet/library_columns.h"
#include "engine/formats/input/parquet/page_decoder.h"
#include "engine/import/decompression_limit.h"

namespace stoa {
namespace {
using Physical = parquet::Type;

/// How much of a column is read ahead, unless a page is larger. Without it Arrow reads a row group's column whole.
constexpr int64_t kReadAheadBytes = 64 << 10;
/// The footer's size and the magic bytes. Left to itself Arrow reads more, which may not have arrived yet.
constexpr size_t kTrailerBytes = 8;
/// How far past a column's end Arrow reads in the files of old writers, which understate its size.
constexpr UInt64 kColumnSlackBytes = 100;

int scaleOf(const parquet::TimestampLogicalType& timestamp) {
  if (timestamp.time_unit() == parquet::LogicalType::TimeUnit::MILLIS) return 3;
  return timestamp.time_unit() == parquet::LogicalType::TimeUnit::MICROS ? 6 : 9;
}

DataType integerType(int bits, bool is_signed) {
  return DataType::of(
      static_cast<PhysicalType>(std::countr_zero(static_cast<unsigned>(bits / 8)) + (is_signed ? 4 : 0)));
}

/// The type in which the page decoder gives a flat column's values, if it can.
std::optional<DataType> decodedType(const parquet::ColumnDescriptor& column) {
  const parquet::LogicalType& logical = *column.logical_type();
  const Physical::type physical = column.physical_type();
  const bool is_integer = physical == Physical::INT32 || physical == Physical::INT64;
  const int bits = physical == Physical::INT32 ? 32 : 64;
  if (logical.is_date()) return TypeId::Date32;
  if (physical == Physical::INT96) return DataType::dateTime64(9, "UTC");
  if (const auto* timestamp = dynamic_cast<const parquet::TimestampLogicalType*>(&logical)) {
    return DataType::dateTime64(scaleOf(*timestamp), "UTC");
  }
  if (const auto* integer = dynamic_cast<const parquet::IntLogicalType*>(&logical))
    return integerType(bits, integer->is_signed());
  if (logical.is_decimal() && is_integer) return DataType::decimal(bits == 32 ? 9 : 18, column.type_scale());
  if (logical.is_string() || logical.is_enum() || logical.is_JSON() || logical.is_BSON()) return TypeId::String;
  if (!logical.is_none() && !logical.is_null()) return std::nullopt;
  if (is_integer) return integerType(bits, true);
  if (physical == Physical::BOOLEAN) return TypeId::Bool;
  if (physical == Physical::FLOAT) return TypeId::Float32;
  if (physical == Physical::DOUBLE) return TypeId::Float64;
  if (physical == Physical::BYTE_ARRAY || column.type_length() <= 0) return TypeId::String;
  return DataType::fixedString(column.type_length());
}

/// Narrow integers and decimals are stored wider than they are.
DataType declaredType(const parquet::ColumnDescriptor& column, const DataType& decoded) {
  if (decoded.isDecimal()) return DataType::decimal(column.type_precision(), column.type_scale());
  const auto* integer = dynamic_cast<const parquet::IntLogicalType*>(column.logical_type().get());
  return integer ? integerType(integer->bit_width(), integer->is_signed()) : decoded;
}

ColumnStatistics statisticsOf(const parquet::ColumnChunkMetaData& chunk, bool is_optional) {
  ColumnStatistics known{.are_bytes = chunk.type() >= Physical::BYTE_ARRAY, .may_have_nulls = is_optional};
  // The library withholds statistics that are in an unknown order, or from writers known to get them wrong.
  const auto statistics = chunk.is_stats_set() ? chunk.statistics() : nullptr;
  if (!statistics) return known;
  if (statistics->HasMinMax()) known.extremes.emplace(statistics->EncodeMin(), statistics->EncodeMax());
  if (is_optional && statistics->HasNullCount()) {
    known.may_have_nulls = statistics->null_count() != 0;
    known.has_only_nulls = known.may_have_nulls && statistics->null_count() == chunk.num_values();
  }
  return known;
}

class ArrowParquetFile final : public ParquetFile {
 public:
  ArrowParquetFile(std::shared_ptr<const ReadableFile> file, std::shared_ptr<DecompressionLimit> limit)
      : limit_(std::move(limit)) {
    parquet::ReaderProperties properties(pool_.get());
    properties.enable_buffered_stream();
    properties.set_buffer_size(kReadAheadBytes);
    properties.set_footer_read_size(kTrailerBytes);
    properties.set_page_checksum_verification(true);
    const auto source = std::make_shared<ArrowFile>(std::move(file), *pool_);
    reader_ = parquet::ParquetFileReader::Open(source, properties);
    metadata_ = reader_->metadata();
    footer_memory_.resize(kFooterGrowth * metadata_->size());
    readColumns();
    readRowGroups();
    if (std::ranges::all_of(columns_, [](const Column& column) { return column.decoded.has_value(); })) return;
    try {
      library_ = openLibraryColumns(parquet::ParquetFileReader::Open(source, properties, metadata_), pool_, limit_);
    } catch (const std::exception&) {
      // The flat columns may be all that is wanted.
      library_failure_ = std::current_exception();
    }
  }

  std::span<const std::string> names() const override { return names_; }
  std::span<const RowGroup> rowGroups() const override { return row_groups_; }

  ByteRange bytesOf(size_t row_group) const override {
    const auto group = metadata_->RowGroup(static_cast<int>(row_group));
    ByteRange range{UINT64_MAX, 0};
    for (int leaf = 0; leaf < group->num_columns(); ++leaf) {
      const auto column = group->ColumnChunk(leaf);
      UInt64 begin = column->data_page_offset();
      if (column->has_dictionary_page() && column->dictionary_page_offset() > 0) {
        begin = std::min<UInt64>(begin, column->dictionary_page_offset());
      }
      range.begin = std::min(range.begin, begin);
      range.end = std::max<UInt64>(range.end, begin + column->total_compressed_size() + kColumnSlackBytes);
    }
    return range;
  }

  bool readsBytesOnce() const override {
    const bool has_slack =
        metadata_->writer_version().VersionLt(parquet::ApplicationVersion::PARQUET_816_FIXED_VERSION());
    return !has_slack && !library_;
  }

  DataType typeOf(size_t column) const override {
    const auto& [leaf, decoded] = columns_[column];
    if (!decoded) return library().typeOf(column);
    const bool needs_range = leaf->physical_type() == Physical::INT96 && !startsWithinNanoseconds(column);
    const DataType type = needs_range ? DataType::dateTime64(6, "UTC") : declaredType(*leaf, *decoded);
    return type.withNullable(leaf->max_definition_level() > 0);
  }

  std::optional<ColumnBounds> boundsOf(size_t row_group, size_t column, const DataType& wanted) const override {
    const auto& [leaf, decoded] = columns_[column];
    if (!leaf || (!decoded && !leaf->logical_type()->is_decimal())) return std::nullopt;
    const DataType stored = decoded ? *decoded : typeOf(column).plain();
    if (!decoded && !stored.isDecimal()) return std::nullopt;
    const auto group = metadata_->RowGroup(static_cast<int>(row_group));
    return stoa::boundsOf(statisticsOf(*group->ColumnChunk(indexOf(*leaf)), leaf->max_definition_level() > 0), stored,
                          wanted);
  }

  std::unique_ptr<ParquetColumnReader> openColumn(size_t row_group, size_t column,
                                                  const DataType& wanted) const override {
    const auto& [leaf, decoded] = columns_[column];
    if (!decoded) return library().open(row_group, column);
    const bool is_coarse = leaf->physical_type() == Physical::INT96 && wanted.scale() <= 6;
    auto pages = reader_->RowGroup(static_cast<int>(row_group))->GetColumnPageReader(indexOf(*leaf));
    return makePageDecoder(*leaf, is_coarse ? DataType::dateTime64(6, "UTC") : *decoded, std::move(pages), *pool_,
                           *limit_);
  }

 private:
  /// The parsed footer lives outside the pool, and is roughly this many times its stored size.
  static constexpr size_t kFooterGrowth = 8;

  struct Column {
    /// Null if it is nested.
    const parquet::ColumnDescriptor* leaf;
    /// Nothing if the library reads it.
    std::optional<DataType> decoded;
  };

  int indexOf(const parquet::ColumnDescriptor& leaf) const {
    return metadata_->schema()->ColumnIndex(*leaf.schema_node());
  }

  const LibraryColumns& library() const {
    if (!library_) std::rethrow_exception(library_failure_);
    return *library_;
  }

  /// 64 bits of nanoseconds end in 2262, and Spark's users write 9999-12-31 for "never". Looks at the first block.
  bool startsWithinNanoseconds(size_t column) const {
    if (row_groups_.empty() || row_groups_[0].rows == 0) return true;
    try {
      openColumn(0, column, DataType::dateTime64(9))->read(std::min<UInt64>(row_groups_[0].rows, kMaxBlockRows));
      return true;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE) throw;
      return false;
    }
  }

  void readColumns() {
    const parquet::SchemaDescriptor& schema = *metadata_->schema();
    for (int field = 0; field < schema.group_node()->field_count(); ++field) {
      const parquet::schema::Node& node = *schema.group_node()->field(field);
      const auto* leaf = node.is_primitive() && !node.is_repeated() ? schema.Column(schema.ColumnIndex(node)) : nullptr;
      names_.push_back(node.name());
      columns_.push_back({leaf, leaf ? decodedType(*leaf) : std::nullopt});
    }
  }

  void readRowGroups() {
    Int128 total_rows = 0;
    for (int index = 0; index < metadata_->num_row_groups(); ++index) {
      const auto group = metadata_->RowGroup(index);
      if (group->num_rows() < 0) throw Error(ErrorCode::INCORRECT_DATA, "a row group's size is negative");
      row_groups_.push_back({static_cast<UInt64>(group->num_rows()), static_cast<UInt64>(group->total_byte_size())});
      total_rows += group->num_rows();
    }
    // Some writers leave the total at 0.
    if (total_rows < metadata_->num_rows()) {
      throw Error(ErrorCode::INCORRECT_DATA, "its row groups lack some of its {} rows", metadata_->num_rows());
    }
  }

  const std::shared_ptr<DecompressionLimit> limit_;
  const std::shared_ptr<ChargedPool> pool_ = std::make_shared<ChargedPool>();
  MemoryCharge footer_memory_;
  std::unique_ptr<parquet::ParquetFileReader> reader_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::vector<std::string> names_;
  std::vector<Column> columns_;
  std::unique_ptr<LibraryColumns> library_;
  std::exception_ptr library_failure_;
  std::vector<RowGroup> row_groups_;
};
}  // namespace

std::unique_ptr<ParquetFile> openParquetFile(std::shared_ptr<const ReadableFile> file,
                                             std::shared_ptr<DecompressionLimit> limit) {
  return std::make_unique<ArrowParquetFile>(std::move(file), std::move(limit));
}
}  // namespace stoa
