// The end of a query's last pipeline: formats blocks and queues the bytes.
#include "common/scheduler/chunk_queue.h"
#include "common/text/utf8.h"
#include "common/vectors/vector_ops.h"
#include "engine/formats/output/format_writer.h"
#include "engine/pipeline/pipeline.h"

namespace stoa {
namespace {
// A large block leaves in pieces, so that its text stays in the cache and the network starts early.
constexpr size_t kPieceRows = 2048;
constexpr size_t kChunkBytes = size_t{256} << 10;

class OutputSink final : public Sink {
 public:
  OutputSink(std::string format, std::unique_ptr<FormatWriter> writer, std::shared_ptr<ChunkQueue> output,
             std::function<ResultSummary()> summarize)
      : format_(std::move(format)),
        writer_(std::move(writer)),
        output_(std::move(output)),
        summarize_(std::move(summarize)) {}

  std::string name() const override { return "Output " + format_; }
  std::unique_ptr<Lane> openLane() override { return std::make_unique<OutputLane>(*this); }
  bool isReady(const Waker& wake) override { return output_->hasRoom(wake); }
  void finish() override {
    start();
    writer_->writeSuffix(summarize_ ? summarize_() : ResultSummary(), text_);
    flush();
  }

 private:
  class OutputLane final : public Lane {
   public:
    explicit OutputLane(OutputSink& sink) : sink_(sink) {}
    Flow consume(Block block) override { return sink_.write(block); }

   private:
    OutputSink& sink_;
  };

  void start() {
    if (!std::exchange(started_, true)) writer_->writePrefix(text_);
  }

  Flow write(const Block& block) {
    start();
    const size_t piece_rows = writer_->takesWholeBlocks() ? kMaxBlockRows : kPieceRows;
    for (size_t offset = 0; offset < block.rows; offset += piece_rows) {
      checkCancelled();
      const size_t rows = std::min(piece_rows, block.rows - offset);
      writer_->writeRows(rows == block.rows ? block : slice(block, offset, rows), text_);
      if (text_.size() >= kChunkBytes) flush();
    }
    flush();
    return Flow::More;
  }

  void flush() {
    if (text_.size() == 0) return;
    if (writer_->needsValidUtf8() && !isValidUtf8(text_.view())) {
      TextBuffer valid;
      writeValidUtf8(text_.view(), valid);
      text_ = std::move(valid);
    }
    output_->push({std::string(text_.view())});
    text_.clear();
  }

  std::string format_;
  std::unique_ptr<FormatWriter> writer_;
  std::shared_ptr<ChunkQueue> output_;
  std::function<ResultSummary()> summarize_;
  TextBuffer text_;
  bool started_ = false;
};
}  // namespace

std::shared_ptr<Sink> makeOutputSink(const OutputFormat& format, const Schema& schema, const FormatOptions& options,
                                     std::shared_ptr<ChunkQueue> output, std::function<ResultSummary()> summarize) {
  return std::make_shared<OutputSink>(format.name, format.make_writer(schema, options), std::move(output),
                                      std::move(summarize));
}
}  // namespace stoa
