// A backup on disk: a folder with a manifest and a copy of each part's file.
#pragma once
#include "common/io/file_system.h"
#include "engine/catalog/table_definition.h"
#include "storage/snapshot/part_entry.h"

namespace stoa {
class TableFolder;

struct BackupTable {
  std::string name;
  TableDefinition definition;
  /// In the order of a snapshot.
  std::vector<PartEntry> parts;
};

/// Some or all of the tables of one database.
struct BackupContent {
  std::string database;
  std::vector<BackupTable> tables;
};

/// The folder that the setting backups_allowed_path names. Empty if backups are off.
std::string backupRoot(const std::string& setting, const std::string& data_directory);

/// Throws unless `name` is the plain name of a folder, which cannot lead out of `root`.
std::string backupPath(const std::string& root, const std::string& name);

/// Deletes the hidden folders of backups that a crash cut short, as far as it can. Spares those that are being written,
/// also by another server.
void removeUnfinishedBackups(const std::string& root);

/// Writes to a hidden folder, which gets the backup's name once it is whole and durable, or else is deleted.
class BackupWriter {
 public:
  /// Throws BACKUP_ALREADY_EXISTS.
  BackupWriter(std::string root, const std::string& name);
  ~BackupWriter();
  BackupWriter(const BackupWriter&) = delete;
  BackupWriter& operator=(const BackupWriter&) = delete;

  void copyPart(const PartEntry& part);
  /// Waits for the disk.
  void finish(const BackupContent& content);

 private:
  void requireFreeName() const;

  const std::string root_;
  const std::string path_;
  const std::string hidden_path_;
  /// Locked, as a sign that the folder is in use.
  std::unique_ptr<File> manifest_;
  std::vector<std::string> written_;
};

/// The parts have no files. Throws BACKUP_NOT_FOUND or BACKUP_DAMAGED.
BackupContent readBackup(const std::string& path);
/// Checks a part of the backup's `table` and copies it to `folder`, as a new part that is ready to be committed.
PartEntry restorePart(const std::string& path, const BackupTable& table, const PartEntry& part,
                      std::shared_ptr<TableFolder> folder);
}  // namespace stoa
