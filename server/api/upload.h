// Carries a request's body to a query: decompressed, and cut into files if it holds several.
#pragma once
#include "common/scheduler/chunk_queue.h"
#include "engine/import/decompression_limit.h"
#include "server/http/message.h"

namespace stoa {
class Decompressor;
class MultipartSplitter;

class Upload {
 public:
  /// Refuses a Content-Encoding that it does not know. `wake` is called when a refused call is worth repeating.
  Upload(const RequestHead& head, bool holds_files, const InputOptions& options, Waker wake);
  ~Upload();

  const std::shared_ptr<ChunkQueue>& queue() const { return queue_; }
  /// After decompression.
  size_t bytesTaken() const { return plain_bytes_; }

  /// Returns how many of the bytes it has taken.
  size_t write(std::string_view bytes);
  /// Finishes the queue, or returns false if that must wait. Throws if the body ended where it may not.
  bool finish();

 private:
  /// Returns whether the decompressor has given all that it can for the input so far.
  bool decompress(std::string_view& bytes);
  void deliver(std::string bytes);

  const std::shared_ptr<ChunkQueue> queue_;
  const Waker wake_;
  std::unique_ptr<Decompressor> decompressor_;
  DecompressionLimit limit_;
  std::unique_ptr<MultipartSplitter> splitter_;
  size_t plain_bytes_ = 0;
  bool must_yield_ = false;
};
}  // namespace stoa
