#include "engine/formats/arrow/arrow_readers.h"
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <algorithm>
#include "common/text/escaping.h"
#include "engine/formats/arrow/arrow_adapters.h"
#include "engine/formats/arrow/arrow_types.h"
#include "engine/formats/arrow/from_arrow.h"
#include "engine/formats/binary/binary_stream.h"
#include "engine/formats/input/typed/block_fitter.h"
#include "engine/import/decompression_limit.h"

namespace stoa {
namespace {
/// A column of NULLs takes no bytes, so nothing else bounds a batch.
constexpr int64_t kMaxBatchRows = INT32_MAX;

arrow::ipc::IpcReadOptions readOptions(arrow::MemoryPool& pool) {
  arrow::ipc::IpcReadOptions options;
  options.memory_pool = &pool;
  options.use_threads = false;
  return options;
}

Schema schemaOf(const arrow::Schema& sent) {
  Schema schema;
  for (const auto& field : sent.fields()) {
    try {
      schema.push_back({field->name(), typeFromArrow(*field)});
    } catch (const Error& error) {
      throw Error(error.code(), "column {}: {}", quoteExcerpt(field->name()), error.message());
    }
  }
  return schema;
}

/// Makes morsels of the record batches of one file.
class BatchServer {
 public:
  explicit BatchServer(std::shared_ptr<const InputFile> file) : file_(std::move(file)) {}

  const InputFile& file() const { return *file_; }
  ChargedPool& pool() const { return *pool_; }
  std::string place() const { return fitter_ ? fmt::format("record batch {}", batches_ + 1) : ""; }

  void setSchema(const arrow::Schema& schema) { fitter_ = std::make_shared<BlockFitter>(file_, schema.field_names()); }

  /// The library decompresses into memory of the pool.
  void countDecompressed() {
    const int64_t total = pool_->total_bytes_allocated();
    file_->decompression->countDecompressed(total - std::exchange(counted_bytes_, total));
  }

  std::unique_ptr<Morsel> serve(std::shared_ptr<arrow::RecordBatch> batch) {
    countDecompressed();
    // The full validation would refuse strings that are not UTF-8, which ClickHouse writes as text.
    require(batch->Validate());
    const int64_t rows = batch->num_rows();
    if (rows < 0 || rows > kMaxBatchRows) throw Error(ErrorCode::INCORRECT_DATA, "it claims {} rows", rows);
    ++batches_;
    const auto held = std::make_shared<PooledBatch>(pool_, std::move(batch));
    return makeFittingMorsel(
        fitter_, rows, std::exchange(rows_, rows_ + rows), [held](size_t source, size_t offset, size_t count) {
          const int column = static_cast<int>(source);
          const DataType type = typeFromArrow(*held->batch->schema()->field(column));
          return SentColumn{fromArrow(type, *held->batch->column_data(column), offset, count, held)};
        });
  }

 private:
  const std::shared_ptr<const InputFile> file_;
  const std::shared_ptr<ChargedPool> pool_ = std::make_shared<ChargedPool>();
  std::shared_ptr<const BlockFitter> fitter_;
  int64_t counted_bytes_ = 0;
  UInt64 batches_ = 0;
  UInt64 rows_ = 0;
};

std::shared_ptr<arrow::ipc::RecordBatchFileReader> openFile(std::unique_ptr<File> bytes, arrow::MemoryPool& pool) {
  if (!bytes) throw std::runtime_error("it is empty");
  return valueOf(
      arrow::ipc::RecordBatchFileReader::Open(std::make_shared<ArrowFile>(std::move(bytes), pool), readOptions(pool)));
}

class ArrowFileReader final : public FormatReader {
 public:
  explicit ArrowFileReader(std::shared_ptr<const InputFile> file) : server_(std::move(file)) {}

  void write(std::string_view bytes) override {
    if (!bytes_) bytes_ = server_.file().spool.makeFile();
    bytes_->write(spooled_bytes_, bytes);
    spooled_bytes_ += bytes.size();
  }

  void adopt(std::unique_ptr<File>& whole) override { bytes_ = std::move(whole); }

  void finish() override {
    try {
      reader_ = openFile(std::move(bytes_), server_.pool());
      server_.setSchema(*reader_->schema());
    } catch (...) {
      rethrowAt(server_.file(), {}, "Arrow");
    }
  }

  std::unique_ptr<Morsel> nextMorsel() override {
    if (!reader_ || next_batch_ >= reader_->num_record_batches()) return nullptr;
    try {
      return server_.serve(valueOf(reader_->ReadRecordBatch(next_batch_++)));
    } catch (...) {
      rethrowAt(server_.file(), server_.place(), "Arrow");
    }
  }

 private:
  BatchServer server_;
  std::unique_ptr<File> bytes_;
  UInt64 spooled_bytes_ = 0;
  std::shared_ptr<arrow::ipc::RecordBatchFileReader> reader_;
  int next_batch_ = 0;
};

/// Gives the library's decoder each part of a message when all of the part is there.
class MessageFeeder {
 public:
  struct Decoded final : arrow::ipc::Listener {
    arrow::Status OnSchemaDecoded(std::shared_ptr<arrow::Schema> decoded) override {
      schema = std::move(decoded);
      return arrow::Status::OK();
    }
    arrow::Status OnRecordBatchDecoded(std::shared_ptr<arrow::RecordBatch> decoded) override {
      batch = std::move(decoded);
      return arrow::Status::OK();
    }
    std::shared_ptr<arrow::Schema> schema;
    std::shared_ptr<arrow::RecordBatch> batch;
  };

  explicit MessageFeeder(arrow::MemoryPool& pool) : pool_(pool), decoder_(decoded_, readOptions(pool)) {}

  Decoded& feed(ByteCursor& bytes) {
    if (hasEnded()) throw Error(ErrorCode::INCORRECT_DATA, "there are bytes after the end of the stream");
    const std::string_view part = bytes.take(decoder_.next_required_size());
    const std::shared_ptr copy = valueOf(arrow::AllocateBuffer(static_cast<int64_t>(part.size()), &pool_));
    std::ranges::copy(part, copy->mutable_data());
    const int64_t messages = decoder_.stats().num_messages;
    require(decoder_.Consume(copy));
    is_between_messages_ = hasEnded() || decoder_.stats().num_messages > messages;
    return *decoded_;
  }

  bool isBetweenMessages() const { return is_between_messages_; }

 private:
  bool hasEnded() const { return decoder_.next_required_size() == 0; }

  arrow::MemoryPool& pool_;
  const std::shared_ptr<Decoded> decoded_ = std::make_shared<Decoded>();
  arrow::ipc::StreamDecoder decoder_;
  bool is_between_messages_ = true;
};

class ArrowStreamSyntax final : public BinarySyntax {
 public:
  explicit ArrowStreamSyntax(std::shared_ptr<const InputFile> file)
      : server_(std::move(file)), feeder_(server_.pool()) {}

  std::unique_ptr<Morsel> decode(ByteCursor& bytes) override {
    MessageFeeder::Decoded& decoded = feeder_.feed(bytes);
    server_.countDecompressed();  // Dictionaries come without a batch.
    if (const auto schema = std::exchange(decoded.schema, nullptr)) server_.setSchema(*schema);
    return decoded.batch ? server_.serve(std::exchange(decoded.batch, nullptr)) : nullptr;
  }

  bool mayEndHere() const override { return feeder_.isBetweenMessages(); }
  std::string place() const override { return server_.place(); }

 private:
  BatchServer server_;
  MessageFeeder feeder_;
};
}  // namespace

std::unique_ptr<FormatReader> openArrow(std::shared_ptr<const InputFile> file) {
  return std::make_unique<ArrowFileReader>(std::move(file));
}

Schema arrowSchema(const InputFile& file, std::unique_ptr<File> whole) {
  ChargedPool pool;
  try {
    return schemaOf(*openFile(std::move(whole), pool)->schema());
  } catch (...) {
    rethrowAt(file, {}, "Arrow");
  }
}

std::unique_ptr<FormatReader> openArrowStream(std::shared_ptr<const InputFile> file) {
  auto syntax = std::make_unique<ArrowStreamSyntax>(file);
  return makeBinaryReader(std::move(file), std::move(syntax));
}

Schema arrowStreamSchema(const InputFile& file, std::unique_ptr<File> whole) {
  return decodeSchema(file, *whole, [](ByteCursor& bytes) {
    ChargedPool pool;
    MessageFeeder feeder(pool);
    while (true) {
      if (const auto schema = feeder.feed(bytes).schema) return schemaOf(*schema);
    }
  });
}
}  // namespace stoa
