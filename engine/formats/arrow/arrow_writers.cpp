// Arrow, ArrowStream and Parquet output: record batches, handed to the library's writers.
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/util/compression.h>
#include <parquet/arrow/writer.h>
#include <algorithm>
#include "common/text/escaping.h"
#include "common/time/time_zone.h"
#include "engine/formats/arrow/arrow_adapters.h"
#include "engine/formats/arrow/to_arrow.h"
#include "engine/formats/output/format_writer.h"

namespace stoa {
namespace {
using Codec = arrow::Compression;
using Codecs = std::initializer_list<std::pair<std::string_view, Codec::type>>;

/// A row group waits in memory, compressed, until it ends.
constexpr int64_t kMaxRowGroupBytes = 128 << 20;

Codec::type codecNamed(std::string_view name, std::string_view setting, Codecs codecs) {
  std::string known;
  for (const auto& [candidate, codec] : codecs) {
    if (candidate == name) return codec;
    known += fmt::format("{}{}", known.empty() ? "" : ", ", candidate);
  }
  throw Error(ErrorCode::BAD_ARGUMENTS, "{} cannot be {}: choose from {}", setting, quoteExcerpt(name), known);
}

/// Keeps what the library writes until it is passed on.
class PendingBytes final : public arrow::io::OutputStream {
 public:
  arrow::Status Write(const void* data, int64_t bytes) override {
    pending_.append({static_cast<const char*>(data), static_cast<size_t>(bytes)});
    position_ += bytes;
    return arrow::Status::OK();
  }
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

  void moveTo(TextBuffer& out) {
    out.append(pending_.view());
    pending_.clear();
  }

 private:
  TextBuffer pending_;
  int64_t position_ = 0;
};

class IpcWriter final : public FormatWriter {
 public:
  IpcWriter(const Schema& schema, const FormatOptions& options, bool is_stream)
      : exporter_(schema,
                  {.strings_as_text = options.columnar.arrow_string_as_string,
                   .dictionaries = options.columnar.arrow_dictionaries,
                   .time_zone = options.text.time_zone ? options.text.time_zone->name() : "UTC"},
                  pool_) {
    const Codec::type codec =
        codecNamed(options.columnar.arrow_compression, "output_format_arrow_compression_method",
                   {{"lz4_frame", Codec::LZ4_FRAME}, {"zstd", Codec::ZSTD}, {"none", Codec::UNCOMPRESSED}});
    arrow::ipc::IpcWriteOptions how;
    how.memory_pool = &pool_;
    how.use_threads = false;
    how.emit_dictionary_deltas = true;
    how.codec = valueOf(arrow::util::Codec::Create(codec));
    writer_ = valueOf(is_stream ? arrow::ipc::MakeStreamWriter(&bytes_, exporter_.schema(), how)
                                : arrow::ipc::MakeFileWriter(&bytes_, exporter_.schema(), how));
  }

  bool takesWholeBlocks() const override { return true; }
  void writeRows(const Block& block, TextBuffer& out) override {
    require(writer_->WriteRecordBatch(*exporter_.batchOf(block)));
    bytes_.moveTo(out);
  }
  void writeSuffix(const ResultSummary& /*summary*/, TextBuffer& out) override {
    require(writer_->Close());
    bytes_.moveTo(out);
  }

 private:
  ChargedPool pool_;
  PendingBytes bytes_;
  ArrowExporter exporter_;
  std::shared_ptr<arrow::ipc::RecordBatchWriter> writer_;
};

bool hasEmptyTuple(const DataType& type) {
  return type.isNested() && (type.children().empty() || std::ranges::any_of(type.children(), hasEmptyTuple));
}

class ParquetWriter final : public FormatWriter {
 public:
  ParquetWriter(const Schema& schema, const ColumnarOptions& options)
      : exporter_(schema, {.for_parquet = true, .strings_as_text = options.parquet_string_as_string}, pool_) {
    for (const NamedType& column : schema) {
      if (hasEmptyTuple(column.type)) throw Error(ErrorCode::BAD_ARGUMENTS, "Parquet has no empty tuples");
    }
    parquet::WriterProperties::Builder properties;
    properties.memory_pool(&pool_)->enable_page_checksum();
    properties.max_row_group_length(static_cast<int64_t>(std::min<UInt64>(options.parquet_row_group_rows, INT32_MAX)));
    properties.compression(codecNamed(options.parquet_compression, "output_format_parquet_compression_method",
                                      {{"zstd", Codec::ZSTD},
                                       {"snappy", Codec::SNAPPY},
                                       {"lz4", Codec::LZ4},
                                       {"gzip", Codec::GZIP},
                                       {"brotli", Codec::BROTLI},
                                       {"none", Codec::UNCOMPRESSED}}));
    writer_ = valueOf(parquet::arrow::FileWriter::Open(*exporter_.schema(), &pool_, bytes_, properties.build()));
  }

  void writeRows(const Block& block, TextBuffer& out) override {
    if (pool_.bytes_allocated() > kMaxRowGroupBytes) require(writer_->NewBufferedRowGroup());
    require(writer_->WriteRecordBatch(*exporter_.batchOf(block)));
    bytes_->moveTo(out);
  }
  void writeSuffix(const ResultSummary& /*summary*/, TextBuffer& out) override {
    require(writer_->Close());
    bytes_->moveTo(out);
  }

 private:
  ChargedPool pool_;
  const std::shared_ptr<PendingBytes> bytes_ = std::make_shared<PendingBytes>();
  ArrowExporter exporter_;
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
};
}  // namespace

void addArrowFormats(OutputFormats& formats) {
  for (const bool is_stream : {false, true}) {
    formats.push_back({is_stream ? "ArrowStream" : "Arrow", kOctetStream,
                       [is_stream](const Schema& schema, const FormatOptions& options) {
                         return std::make_unique<IpcWriter>(schema, options, is_stream);
                       }});
  }
  formats.push_back({"Parquet", kOctetStream, [](const Schema& schema, const FormatOptions& options) {
                       return std::make_unique<ParquetWriter>(schema, options.columnar);
                     }});
}
}  // namespace stoa
