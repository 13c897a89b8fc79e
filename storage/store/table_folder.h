// The folder that holds one table's manifest and part files.
#pragma once
#include "common/memory/memory_budget.h"
#include "storage/store/data_directory.h"

namespace stoa {
/// Every part holds its folder. The folder comes into being with its first file, and unless it is kept, it is deleted
/// with all that is in it once nothing holds it. Thread-safe.
class TableFolder {
 public:
  TableFolder(std::shared_ptr<DataDirectory> directory, TableId id);
  ~TableFolder();
  TableFolder(const TableFolder&) = delete;
  TableFolder& operator=(const TableFolder&) = delete;

  TableId id() const { return id_; }
  DataDirectory& directory() const { return *directory_; }
  const std::string& path() const { return path_; }
  std::string pathOf(std::string_view name) const { return (path_ + '/').append(name); }

  /// For errors.
  std::string tableName() const STOA_EXCLUDES(mutex_);
  void setTableName(std::string name) STOA_EXCLUDES(mutex_);

  bool isKept() const { return kept_; }
  void setKept(bool kept) { kept_ = kept; }

  /// If not null, the table's parts get no files and are left out of the log: their bytes are held against this.
  MemoryBudget* partMemory() const { return part_memory_.get(); }
  /// Before the table has a part, and before other threads know it.
  void keepPartsIn(std::shared_ptr<MemoryBudget> memory) { part_memory_ = std::move(memory); }

  std::unique_ptr<File> createFile(std::string_view name);
  /// Makes these files durable, with their names and the folder's own.
  void sync(std::span<const std::string> names);

 private:
  const std::shared_ptr<DataDirectory> directory_;
  const TableId id_;
  const std::string path_;
  std::shared_ptr<MemoryBudget> part_memory_;
  std::atomic<bool> kept_ = false;
  std::atomic<bool> created_ = false;
  std::atomic<bool> durable_ = false;
  mutable Mutex mutex_;
  std::string table_name_ STOA_GUARDED_BY(mutex_);
};

constexpr std::string_view kManifestName = "manifest";
constexpr std::string_view kNewManifestName = "manifest.new";

/// Whether a file of a table's folder is of a kind that the store makes.
bool isTableFile(std::string_view name);
}  // namespace stoa
