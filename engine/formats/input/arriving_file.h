// A file that is being uploaded footer first, and can be read as far as it has come.
#pragma once
#include <map>
#include <set>
#include "common/io/file_system.h"
#include "common/memory/buffer.h"
#include "common/scheduler/chunk_queue.h"
#include "engine/formats/input/spool.h"

namespace stoa {
/// Bytes wait in memory until nobody wants them. Only what exceeds a share of the memory budget goes to a spool file.
/// One thread appends; any may read.
class ArrivingFile final : public ReadableFile, public std::enable_shared_from_this<ArrivingFile> {
 public:
  using Hold = std::shared_ptr<const void>;

  ArrivingFile(FooterFirst layout, Spool spool);

  /// Takes the footer's bytes, and then the others from the file's start. Throws if there are too many.
  void append(std::string_view bytes) STOA_EXCLUDES(mutex_);
  /// Whether the footer is here, and everything before `end`.
  bool hasUpTo(UInt64 end) const { return received_ >= layout_.footer_bytes + std::min(end, footerOffset()); }

  /// When a hold ends, the bytes before the first offset that is still held are dropped.
  Hold holdFrom(UInt64 offset) STOA_EXCLUDES(mutex_);

  /// A promise that no byte will be read twice, so that each can be dropped once it has been read.
  void dropOnceRead() { drops_once_read_ = true; }

  UInt64 size() const override { return layout_.file_bytes; }
  /// Throws for bytes that have not arrived, or have been dropped.
  void read(UInt64 offset, std::span<char> target) const override STOA_EXCLUDES(mutex_);

 private:
  /// Null for one that lies in the spool file.
  using Piece = std::shared_ptr<Buffer<char>>;
  struct Slot {
    Piece piece;
    size_t read_bytes = 0;
  };

  UInt64 footerOffset() const { return layout_.file_bytes - layout_.footer_bytes; }
  void release(UInt64 offset) STOA_EXCLUDES(mutex_);
  Piece pieceToWrite(UInt64 position) STOA_EXCLUDES(mutex_);
  Piece pieceToRead(UInt64 position, size_t bytes) const STOA_EXCLUDES(mutex_);

  const FooterFirst layout_;
  const Spool spool_;
  const size_t max_pieces_;
  /// Made before any of its bytes count as received.
  std::unique_ptr<File> spooled_;
  /// Positions count bytes in the order of their arrival, where offsets count them in the file's.
  std::atomic<UInt64> received_ = 0;
  bool drops_once_read_ = false;

  mutable Mutex mutex_;
  /// By number, those that were not spooled. One that has been read may have lost its piece.
  mutable std::map<UInt64, Slot> slots_ STOA_GUARDED_BY(mutex_);
  mutable size_t pieces_in_memory_ STOA_GUARDED_BY(mutex_) = 0;
  std::multiset<UInt64> held_ STOA_GUARDED_BY(mutex_);
  UInt64 first_held_piece_ STOA_GUARDED_BY(mutex_) = 0;
};
}  // namespace stoa
