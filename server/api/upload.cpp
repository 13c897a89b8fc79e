#include "server/api/upload.h"
#include <utility>
#include "engine/import/decompressor.h"
#include "engine/import/multipart_splitter.h"

namespace stoa {
namespace {
constexpr size_t kQueueBytes = 2 << 20;
constexpr size_t kSliceBytes = 128 << 10;
}  // namespace

Upload::Upload(const RequestHead& head, bool holds_files, const InputOptions& options, Waker wake)
    : queue_(std::make_shared<ChunkQueue>(kQueueBytes)),
      wake_(std::move(wake)),
      decompressor_(decompressorNamed(head.field("content-encoding").value_or(""))),
      limit_(options) {
  if (holds_files) splitter_ = std::make_unique<MultipartSplitter>(head.field("content-type").value_or(""), *queue_);
}

Upload::~Upload() = default;

size_t Upload::write(std::string_view bytes) {
  if (decompressor_) {
    std::string_view rest = bytes;
    decompress(rest);
    return bytes.size() - rest.size();
  }
  if (!queue_->hasRoom(wake_)) return 0;
  deliver(std::string(bytes));
  return bytes.size();
}

bool Upload::finish() {
  if (decompressor_) {
    std::string_view nothing;
    if (!decompress(nothing)) return false;
    decompressor_->finish();
  }
  splitter_ ? splitter_->finish() : queue_->finish();
  return true;
}

bool Upload::decompress(std::string_view& bytes) {
  // A small body can expand without end, and other connections share this thread: every other call yields to them.
  if (std::exchange(must_yield_, false)) {
    wake_();
    return false;
  }
  if (!queue_->hasRoom(wake_)) return false;
  std::string slice(kSliceBytes, '\0');
  const size_t offered = bytes.size();
  slice.resize(decompressor_->decompress(bytes, slice));
  limit_.countSent(offered - bytes.size());
  limit_.countDecompressed(slice.size());
  queue_->setCompressedBytes(limit_.sentBytes());
  must_yield_ = slice.size() == kSliceBytes;
  if (must_yield_) wake_();
  slice.shrink_to_fit();
  deliver(std::move(slice));
  return !must_yield_;
}

void Upload::deliver(std::string bytes) {
  if (bytes.empty()) return;
  plain_bytes_ += bytes.size();
  splitter_ ? splitter_->write(bytes) : queue_->push({std::move(bytes)});
}
}  // namespace stoa
