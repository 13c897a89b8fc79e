#include "engine/formats/input/parquet/library_columns.h"
#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <algorithm>
#include "common/vectors/vector_ops.h"
#include "engine/formats/arrow/arrow_adapters.h"
#include "engine/formats/arrow/arrow_types.h"
#include "engine/formats/arrow/from_arrow.h"
#include "engine/import/decompression_limit.h"

namespace stoa {
namespace {
constexpr int64_t kBatchRows = 8192;

void collectLeaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const parquet::arrow::SchemaField& child : field.children) collectLeaves(child, leaves);
}

class BatchColumnReader final : public ParquetColumnReader {
 public:
  BatchColumnReader(std::unique_ptr<arrow::RecordBatchReader> batches, std::shared_ptr<ChargedPool> pool)
      : pool_(std::move(pool)), batches_(std::move(batches)), type_(typeFromArrow(*batches_->schema()->field(0))) {}

  SentValues read(size_t rows) override {
    std::vector<Vector> pieces;
    while (rows > 0) {
      if (left_ == 0) readBatch();
      const size_t count = std::min(rows, left_);
      const arrow::ArrayData& array = *held_->batch->column_data(0);
      pieces.push_back(fromArrow(type_, array, array.length - left_, count, held_).values);
      left_ -= count;
      rows -= count;
    }
    return {type_, concatenate(pieces)};
  }

 private:
  void readBatch() {
    auto batch = valueOf(batches_->Next());
    if (!batch || batch->num_rows() == 0)
      throw Error(ErrorCode::INCORRECT_DATA, "the column has fewer values than the file has rows");
    require(batch->Validate());
    left_ = batch->num_rows();
    held_ = std::make_shared<PooledBatch>(pool_, std::move(batch));
  }

  const std::shared_ptr<ChargedPool> pool_;
  const std::unique_ptr<arrow::RecordBatchReader> batches_;
  const DataType type_;
  std::shared_ptr<PooledBatch> held_;
  size_t left_ = 0;
};

class ArrowColumns final : public LibraryColumns {
 public:
  ArrowColumns(std::unique_ptr<parquet::ParquetFileReader> file, std::shared_ptr<ChargedPool> pool,
               std::shared_ptr<DecompressionLimit> limit)
      : pool_(std::move(pool)), limit_(std::move(limit)) {
    parquet::ArrowReaderProperties properties(/*use_threads=*/false);
    properties.set_pre_buffer(false);
    properties.set_batch_size(kBatchRows);
    properties.set_arrow_extensions_enabled(true);
    // In nanoseconds, the library lets far times wrap around.
    properties.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
    reader_ = valueOf(parquet::arrow::FileReader::Make(pool_.get(), std::move(file), properties));
  }

  DataType typeOf(size_t column) const override { return typeFromArrow(*fieldAt(column).field); }

  std::unique_ptr<ParquetColumnReader> open(size_t row_group, size_t column) const override {
    std::vector<int> leaves;
    collectLeaves(fieldAt(column), leaves);
    if (leaves.empty()) throw Error(ErrorCode::INCORRECT_DATA, "the column is a group without fields");
    // The library does not show its pages, so the footer is taken at its word.
    const auto group = reader_->parquet_reader()->metadata()->RowGroup(static_cast<int>(row_group));
    for (const int leaf : leaves) {
      limit_->countDecompressed(std::max<int64_t>(group->ColumnChunk(leaf)->total_uncompressed_size(), 0));
    }
    return std::make_unique<BatchColumnReader>(
        valueOf(reader_->GetRecordBatchReader({static_cast<int>(row_group)}, leaves)), pool_);
  }

 private:
  const parquet::arrow::SchemaField& fieldAt(size_t column) const {
    return reader_->manifest().schema_fields.at(column);
  }

  const std::shared_ptr<ChargedPool> pool_;
  const std::shared_ptr<DecompressionLimit> limit_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
};
}  // namespace

std::unique_ptr<LibraryColumns> openLibraryColumns(std::unique_ptr<parquet::ParquetFileReader> file,
                                                   std::shared_ptr<ChargedPool> pool,
                                                   std::shared_ptr<DecompressionLimit> limit) {
  return std::make_unique<ArrowColumns>(std::move(file), std::move(pool), std::move(limit));
}
}  // namespace stoa
