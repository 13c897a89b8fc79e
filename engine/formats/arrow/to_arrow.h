// Turns blocks into Arrow's record batches, for the Arrow formats and for Parquet.
#pragma once
#include <arrow/type_fwd.h>
#include <deque>
#include "engine/formats/binary/dictionary_coder.h"

namespace stoa {
struct ArrowStyle {
  /// Parquet has a DateTime as a timestamp and an Enum by name, where Arrow has their numbers.
  bool for_parquet = false;
  bool strings_as_text = true;
  bool dictionaries = false;
  /// For DateTime64 types that name none.
  std::string time_zone;
};

/// Gives each type the counterpart that ClickHouse gives it.
class ArrowExporter {
 public:
  /// `pool` must outlive the batches.
  ArrowExporter(Schema schema, ArrowStyle style, arrow::MemoryPool& pool);

  const std::shared_ptr<arrow::Schema>& schema() const { return arrow_schema_; }
  std::shared_ptr<arrow::RecordBatch> batchOf(const Block& block);

 private:
  std::shared_ptr<arrow::Field> fieldOf(std::string name, const DataType& type) const;
  std::shared_ptr<arrow::DataType> typeOf(const DataType& type) const;
  std::shared_ptr<arrow::DataType> nestedTypeOf(const DataType& type) const;
  std::shared_ptr<arrow::ArrayData> arrayOf(const DataType& type, const std::shared_ptr<arrow::DataType>& target,
                                            const Vector& column);
  void addDictionary(const DataType& type, const Vector& column, arrow::ArrayData& array);

  Schema schema_;
  ArrowStyle style_;
  arrow::MemoryPool& pool_;
  std::shared_ptr<arrow::Schema> arrow_schema_;
  /// One for each LowCardinality, in the order in which a batch meets them. An Arrow file's dictionaries may only grow.
  std::deque<DictionaryCoder> coders_;
  size_t next_coder_ = 0;
};
}  // namespace stoa
