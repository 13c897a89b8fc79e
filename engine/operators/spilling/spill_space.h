// The disk space that queries use when memory is short, and the rule for when it is.
#pragma once
#include <atomic>
#include <string>
#include "common/vectors/vector.h"

namespace stoa {
class File;

/// One for the server. Thread-safe. Its questions are about the query that the calling thread works for.
class SpillSpace {
 public:
  /// Removes what a crash may have left in `directory`.
  SpillSpace(std::string directory, std::shared_ptr<MemoryBudget> server_memory, size_t workers);

  /// 0 is half of what the disk would have free without these files.
  void setLimit(UInt64 bytes);
  /// Whether an operator that holds this much should put what comes next on disk. One that holds little, compared with
  /// what is left, does not. `further_bytes` is what it will need later if it does not.
  bool shouldSpill(size_t held_bytes, size_t further_bytes = 0) const;
  /// What one lane may gather before it writes. It falls as memory runs short.
  size_t bufferBytes() const { return bufferBytes(lanes()); }
  /// The same for an operator that knows how many lanes it has.
  size_t bufferBytes(size_t lanes) const;
  /// What one lane may use to work on rows that come back from the disk.
  size_t workingBytes() const { return workingBytes(lanes()); }
  /// The most that the query can run at once.
  size_t lanes() const;
  /// What the query could still take.
  size_t roomBytes() const { return memory().roomBytes(); }

 private:
  friend class SpillFile;
  friend class SpillShare;
  const MemoryBudget& memory() const;
  size_t workingBytes(size_t lanes) const;
  void followDisk();

  const std::string directory_;
  const std::shared_ptr<MemoryBudget> server_memory_;
  const size_t workers_;
  std::atomic<bool> follows_disk_ = false;
  std::atomic<UInt64> limit_bytes_ = 0;
  std::atomic<UInt64> used_bytes_ = 0;
  std::atomic<UInt64> files_made_ = 0;
};

/// Bytes held against the space's limit, until destruction.
class SpillShare {
 public:
  explicit SpillShare(SpillSpace& space) : space_(space) {}
  ~SpillShare() { space_.used_bytes_ -= bytes_; }
  SpillShare(const SpillShare&) = delete;
  SpillShare& operator=(const SpillShare&) = delete;

  /// Throws TOO_MANY_ROWS_OR_BYTES at the limit.
  void grow(UInt64 bytes);
  UInt64 bytes() const { return bytes_; }

 private:
  SpillSpace& space_;
  UInt64 bytes_ = 0;
};

/// Blocks on disk. It has no name, so it goes when it is destroyed, or when the process ends in whatever way.
class SpillFile {
 public:
  struct Extent {
    UInt64 offset;
    UInt64 bytes;
  };

  explicit SpillFile(SpillSpace& space);
  ~SpillFile();

  /// By one thread at a time. Throws TOO_MANY_ROWS_OR_BYTES at the space's limit.
  Extent write(const Block& block);
  Block read(Extent extent) const;
  UInt64 size() const { return share_.bytes(); }

 private:
  SpillShare share_;
  std::unique_ptr<File> file_;
};

/// Keeps the pages of the buffer pool in memory that a vector's strings lie in, on the query's account.
/// Null if they lie elsewhere, or if memory is short: then the strings are better copied.
Owner pinPages(const Vector& strings);
/// The bytes of the buffer pool that holding the vector keeps there, roughly. They are not charged to the query.
size_t pinnedBytes(const Vector& vector);
/// Roughly what the block takes once it has been concatenated with others, which spells out constants and dictionaries.
size_t flatByteSize(const Block& block);
}  // namespace stoa
