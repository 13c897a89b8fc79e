// Reads a Parquet file's footer: its columns and row groups.
#include "engine/formats/input/parquet/parquet_file.h"
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>
#include "engine/formats/input/parquet/arrow_adapters.h"
#include "engine/formats/input/parquet/page_decoder.h"

namespace stoa {
namespace {
using Kind = ParquetColumn::Kind;

/// How much of a column is read ahead, unless a page is larger. Without it Arrow reads a row group's column whole.
constexpr int64_t kReadAheadBytes = 64 << 10;
/// The footer's size and the magic bytes. Left to itself Arrow reads more, which may not have arrived yet.
constexpr size_t kTrailerBytes = 8;
/// How far past a column's end Arrow reads in the files of old writers, which understate its size.
constexpr UInt64 kColumnSlackBytes = 100;

Kind kindOf(const parquet::ColumnDescriptor& column) {
  const parquet::LogicalType& logical = *column.logical_type();
  if (logical.is_date()) return Kind::Date;
  if (logical.is_timestamp() || column.physical_type() == parquet::Type::INT96) return Kind::Timestamp;
  if (logical.is_decimal()) return Kind::Decimal;
  if (logical.is_string() || logical.is_enum() || logical.is_JSON() || logical.is_BSON()) return Kind::String;
  if (!logical.is_none() && !logical.is_int() && !logical.is_null()) return Kind::Unsupported;
  if (column.physical_type() == parquet::Type::BOOLEAN) return Kind::Bool;
  return column.physical_type() >= parquet::Type::BYTE_ARRAY ? Kind::String : Kind::Number;
}

int scaleOf(const parquet::ColumnDescriptor& column) {
  const parquet::LogicalType* logical = column.logical_type().get();
  if (const auto* decimal = dynamic_cast<const parquet::DecimalLogicalType*>(logical)) return decimal->scale();
  if (const auto* timestamp = dynamic_cast<const parquet::TimestampLogicalType*>(logical)) {
    if (timestamp->time_unit() == parquet::LogicalType::TimeUnit::MILLIS) return 3;
    return timestamp->time_unit() == parquet::LogicalType::TimeUnit::MICROS ? 6 : 9;
  }
  return column.physical_type() == parquet::Type::INT96 ? kInt96Scale : 0;
}

ParquetColumn describeColumn(const parquet::ColumnDescriptor& column) {
  const parquet::LogicalType& logical = *column.logical_type();
  const auto* integer = dynamic_cast<const parquet::IntLogicalType*>(&logical);
  return {.name = column.name(),
          .kind = kindOf(column),
          .scale = scaleOf(column),
          .is_unsigned = integer && !integer->is_signed(),
          .type_name = logical.is_none() ? parquet::TypeToString(column.physical_type()) : logical.ToString()};
}

class ArrowParquetFile final : public ParquetFile {
 public:
  explicit ArrowParquetFile(std::shared_ptr<const ReadableFile> file) {
    parquet::ReaderProperties properties(&pool_);
    properties.enable_buffered_stream();
    properties.set_buffer_size(kReadAheadBytes);
    properties.set_footer_read_size(kTrailerBytes);
    properties.set_page_checksum_verification(true);
    reader_ = parquet::ParquetFileReader::Open(std::make_shared<ArrowFile>(std::move(file), pool_), properties);
    metadata_ = reader_->metadata();
    footer_memory_.resize(kFooterGrowth * metadata_->size());
    readColumns();
    readRowGroups();
  }

  std::span<const ParquetColumn> columns() const override { return columns_; }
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

  std::unique_ptr<ParquetColumnReader> openColumn(size_t row_group, size_t column) const override {
    auto pages = reader_->RowGroup(static_cast<int>(row_group))->GetColumnPageReader(leaves_[column]);
    return makePageDecoder(*metadata_->schema()->Column(leaves_[column]), std::move(pages), pool_);
  }

 private:
  /// The parsed footer lives outside the pool, and is roughly this many times its stored size.
  static constexpr size_t kFooterGrowth = 8;

  void readColumns() {
    const parquet::SchemaDescriptor& schema = *metadata_->schema();
    for (int field = 0; field < schema.group_node()->field_count(); ++field) {
      const parquet::schema::Node& node = *schema.group_node()->field(field);
      const int leaf = node.is_primitive() && !node.is_repeated() ? schema.ColumnIndex(node) : -1;
      leaves_.push_back(leaf);
      columns_.push_back(leaf < 0 ? ParquetColumn{.name = node.name(), .type_name = "list, map or struct"}
                                  : describeColumn(*schema.Column(leaf)));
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

  mutable ChargedPool pool_;
  MemoryCharge footer_memory_;
  std::unique_ptr<parquet::ParquetFileReader> reader_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::vector<ParquetColumn> columns_;
  /// For each of `columns_`, its number among the file's leaf columns.
  std::vector<int> leaves_;
  std::vector<RowGroup> row_groups_;
};
}  // namespace

std::unique_ptr<ParquetFile> openParquetFile(std::shared_ptr<const ReadableFile> file) {
  return std::make_unique<ArrowParquetFile>(std::move(file));
}
}  // namespace stoa
