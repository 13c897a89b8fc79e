// Finds where a statement ends and its data begins, in a text that is still arriving.
#pragma once
#include "common/scheduler/chunk_queue.h"
#include "sql/parser.h"

namespace stoa {
/// Reads no more of a request than it takes to parse its statement, or to see that the statement is too long.
class StatementReader {
 public:
  /// The text is `start`, then what comes through `rest`, which may be null.
  StatementReader(std::string start, std::shared_ptr<ChunkQueue> rest)
      : text_(std::move(start)), rest_(std::move(rest)) {}

  /// Nothing if more text is needed first: `wake` is then called when it is worth asking again.
  std::optional<ast::Statement> read(const ParseOptions& options, const Waker& wake);

  /// The statement, or else what has been read so far.
  std::string_view text() const { return std::string_view(text_).substr(0, data_offset_); }
  /// The data that was read along with the statement. The queue holds what follows it.
  std::string takeData();

 private:
  /// Whether there are now more than `bytes`, or the text has ended.
  bool gather(size_t bytes, const Waker& wake);

  /// Parsing starts with this much, which is more than nearly any statement has.
  static constexpr size_t kFirstTryBytes = 256 << 10;

  std::string text_;
  std::shared_ptr<ChunkQueue> rest_;
  MemoryCharge charge_;
  size_t wanted_bytes_ = kFirstTryBytes;
  size_t data_offset_ = std::string::npos;
};
}  // namespace stoa
