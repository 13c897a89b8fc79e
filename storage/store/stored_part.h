// A part's bytes, from the first one written to the deletion of its file.
#pragma once
#include "storage/snapshot/part_entry.h"
#include "storage/store/table_folder.h"

namespace stoa {
/// A small part is born in memory: its commit copies it to the log, and a checkpoint later gives it a file. So one sync
/// covers thousands of them, and one that is replaced soon enough never costs a file at all.
///
/// Unless it is kept, a part's file is deleted once nothing holds the part. It is kept from its commit to its drop.
class StoredPart final : public PartFile {
 public:
  /// `small_bytes` is empty for a part that has a file. Otherwise the directory has agreed to hold them, or they have
  /// been charged to the folder's partMemory().
  StoredPart(std::shared_ptr<TableFolder> folder, UInt64 id, UInt64 size, std::string small_bytes);
  ~StoredPart() override;
  StoredPart(const StoredPart&) = delete;
  StoredPart& operator=(const StoredPart&) = delete;

  /// Every entry that the store is given, or gives out, holds a StoredPart.
  static const StoredPart& of(const PartEntry& entry) { return static_cast<const StoredPart&>(*entry.file); }

  UInt64 id() const override { return id_; }
  UInt64 size() const override { return size_; }
  std::string describe() const override;
  void read(UInt64 offset, std::span<char> target) const override;
  void readAhead(UInt64 offset, UInt64 bytes) const override;

  void setKept(bool kept) const { kept_ = kept; }
  /// Null if the part is read from its file.
  std::shared_ptr<const std::string> smallBytes() const STOA_EXCLUDES(mutex_);
  /// To be called once a small part's file is durable.
  void forgetSmallBytes() const STOA_EXCLUDES(mutex_);

 private:
  std::string path() const { return folder_->pathOf(partFileName(id_)); }

  const std::shared_ptr<TableFolder> folder_;
  const UInt64 id_;
  const UInt64 size_;
  mutable std::atomic<bool> kept_ = false;
  mutable Mutex mutex_;
  mutable std::shared_ptr<const std::string> small_bytes_ STOA_GUARDED_BY(mutex_);
};

/// Takes the bytes of a new part. It never syncs: that is left to the commit. Unfinished, it leaves nothing behind.
class PartFileWriter {
 public:
  explicit PartFileWriter(std::shared_ptr<TableFolder> folder);
  ~PartFileWriter();
  PartFileWriter(const PartFileWriter&) = delete;
  PartFileWriter& operator=(const PartFileWriter&) = delete;

  void write(std::string_view bytes);
  /// An entry with `id`, `bytes` and `file` filled in.
  PartEntry finish();

 private:
  void writeToFile(std::string_view bytes);
  void flush();

  const std::shared_ptr<TableFolder> folder_;
  const UInt64 id_;
  std::string buffer_;
  MemoryCharge buffer_charge_;  ///< Only of a part that stays in memory, whose size has no bound.
  std::unique_ptr<File> file_;
  UInt64 written_bytes_ = 0;
  UInt64 written_back_bytes_ = 0;
};

/// Has the background thread delete a part's file, if there is one.
void deletePartFileLater(const TableFolder& folder, UInt64 id);
}  // namespace stoa
