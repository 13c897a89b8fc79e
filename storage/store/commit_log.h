// The commit point: one file of checksummed records.
#pragma once
#include "storage/store/commit.h"

namespace stoa {
/// The first record is the catalog as of the last checkpoint, and each later one is a commit. Not thread-safe.
///
/// After each sync, a mark at the front of the file is moved up to its end. Only what lies past the mark can be torn,
/// so a bad record before it, or a file that ends before it, is damage and is never dropped in silence.
class CommitLog {
 public:
  struct Position {
    UInt64 offset = 0;
    RecordNumber last_record = 0;
  };
  enum class Space : UInt8 {
    KeepReserve,
    MayUseReserve,  ///< For commits that free space, which must work on a full disk.
  };

  explicit CommitLog(DataDirectory& directory) : directory_(directory), path_(directory.logPath()) {}

  /// Starts a new log.
  void create(const Commit& catalog);
  /// Passes each record to `replay`, after making sure that it is durable. Returns whether a torn tail was dropped.
  bool open(const std::function<void(RecordNumber, BinaryReader&)>& replay);

  /// Makes the commits durable with one sync. If it throws, none of them is in the log, unless isInDoubt().
  void append(std::span<const Commit* const> commits, Space space);
  /// Whether a failed append could not be taken back, so that a crash may yet bring its commits to light.
  /// The next append tries again to take it back.
  bool isInDoubt() const { return in_doubt_; }

  Position end() const { return end_; }
  /// The bytes of all records but the first.
  UInt64 commitBytes() const { return end_.offset - first_commit_offset_; }
  /// Replaces everything before `position` by `catalog`, in one step.
  void cut(Position position, const Commit& catalog);

 private:
  void install(std::string_view first_record, std::string_view later_records);
  void takeBack();
  void reserveFor(UInt64 end_offset);
  void moveMark();

  DataDirectory& directory_;
  const std::string path_;
  std::unique_ptr<File> file_;
  Position end_;
  UInt64 first_commit_offset_ = 0;
  UInt64 reserved_bytes_ = 0;
  bool in_doubt_ = false;
  bool name_is_durable_ = false;
};
}  // namespace stoa
