// A bounded pipe of bytes between the network or a file and a query. Neither end ever waits.
#pragma once
#include <deque>
#include <string>
#include "common/scheduler/task_group.h"

namespace stoa {
/// Says that a file's last bytes come before the others, so that a format whose index is there can be read as it
/// arrives.
struct FooterFirst {
  uint64_t file_bytes = 0;
  uint64_t footer_bytes = 0;
};

struct Chunk {
  std::string bytes;
  /// Set on the first chunk of each file of an import: its name as the user gave it.
  std::optional<std::string> file_name;
  /// With `file_name`, instead of any bytes: the file is to be read at this path. Never set from a request.
  std::optional<std::string> local_path;
  /// With `file_name`.
  std::optional<FooterFirst> footer_first;
};

/// One producer and one consumer. An end that is told to wait leaves a waker, called once when it may go on.
class ChunkQueue {
 public:
  enum class Status : uint8_t { Ready, Blocked, Finished };

  explicit ChunkQueue(size_t capacity_bytes) : capacity_bytes_(capacity_bytes) {}

  /// Whether the producer should push now. After abort(), always: the chunks are dropped.
  bool hasRoom(const Waker& wake) STOA_EXCLUDES(mutex_);
  /// Never refuses, so the queue can exceed its capacity by what is pushed between two calls of hasRoom().
  void push(Chunk chunk) STOA_EXCLUDES(mutex_);
  /// The data is complete.
  void finish() STOA_EXCLUDES(mutex_);
  /// Either end gives up: queued chunks are dropped, and pop() throws `reason`.
  void abort(Error reason) STOA_EXCLUDES(mutex_);
  bool isAborted() const STOA_EXCLUDES(mutex_);

  Status pop(Chunk& chunk, const Waker& wake) STOA_EXCLUDES(mutex_);

  /// If the producer decompresses: the bytes that were sent for what it has pushed, or is about to. Else 0.
  uint64_t compressedBytes() const { return compressed_bytes_; }
  void setCompressedBytes(uint64_t bytes) { compressed_bytes_ = bytes; }

 private:
  const size_t capacity_bytes_;
  std::atomic<uint64_t> compressed_bytes_ = 0;
  mutable Mutex mutex_;
  std::deque<Chunk> chunks_ STOA_GUARDED_BY(mutex_);
  size_t bytes_ STOA_GUARDED_BY(mutex_) = 0;
  bool finished_ STOA_GUARDED_BY(mutex_) = false;
  std::optional<Error> aborted_ STOA_GUARDED_BY(mutex_);
  Waker producer_ STOA_GUARDED_BY(mutex_);
  Waker consumer_ STOA_GUARDED_BY(mutex_);
};
}  // namespace stoa
