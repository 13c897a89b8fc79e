#include "storage/store/recovery.h"

#include <unordered_set>
#include "storage/store/manifest.h"
#include "storage/store/stored_part.h"

namespace stoa {
namespace {
constexpr std::string_view kTornReason = "it may belong to the commit that was dropped from the end of the log";
constexpr std::string_view kForeignReason = "Stoa did not write it";

class Recovery {
 public:
  Recovery(std::shared_ptr<DataDirectory> directory, CommitLog& log)
      : directory_(std::move(directory)), files_(directory_->files()), log_(log) {}

  StoreState run() && {
    torn_ = log_.open([this](RecordNumber record, BinaryReader& in) { replay(record, in); });
    logged_next_id_ = directory_->nextId();
    reportDamage();
    for (const std::string& name : files_.list(directory_->tablesPath())) {
      try {
        sweepFolder(name);
      } catch (const Error& error) {
        directory_->options().warn(error.message());  // Leftovers only take space.
      }
    }
    return std::move(state_);
  }

 private:
  std::shared_ptr<StoredTable> findTable(TableId id) {
    if (const auto found = state_.tables.find(id); found != state_.tables.end()) return found->second.table;
    auto table = std::make_shared<StoredTable>(std::make_shared<TableFolder>(directory_, id));
    table->folder->setKept(true);
    return table;
  }

  void replay(RecordNumber record, BinaryReader& in) {
    Commit commit = readCommit(in, [this](TableId id) { return findTable(id); });
    directory_->skipIdsBelow(commit.next_id);
    for (TableChange& change : commit.tables) {
      const TableId id = change.table->folder->id();
      if (change.drop) dropped_.insert(id);
      const auto loaded = manifest_records_.find(id);
      const auto table = state_.tables.find(id);
      if (loaded == manifest_records_.end() || table == state_.tables.end()) continue;
      if (record <= loaded->second || table->second.damage) {
        change = {.table = change.table, .name = change.name, .drop = change.drop};
      }
    }
    state_.apply(commit, record);
    for (const TableChange& change : commit.tables) {
      const auto table = state_.tables.find(change.table->folder->id());
      if (change.manifest && table != state_.tables.end()) loadManifest(table->second);
    }
  }

  /// A manifest may be ahead of the log's first record, if a checkpoint was interrupted before it cut the log.
  void loadManifest(TableState& table) {
    RecordNumber& loaded = manifest_records_[table.table->folder->id()];
    try {
      Manifest manifest = readManifest(table.table);
      if (manifest.record < table.checkpointed_at) {
        throw Error(ErrorCode::CORRUPTED_DATA, "The manifest in {} is out of date: it ends at record {}, not at {}",
                    table.table->folder->path(), manifest.record, table.checkpointed_at);
      }
      applyContent(table, manifest.content);
      loaded = manifest.record;
    } catch (const Error& error) {
      table.damage = error;
    }
    if (loaded > log_.end().last_record) {
      throw Error(
          ErrorCode::CORRUPTED_DATA,
          "The commit log {} is older than the manifest in {}. Restore all of the data directory from one backup",
          directory_->logPath(), table.table->folder->path());
    }
  }

  void reportDamage() {
    bool unapplied = false;
    for (const auto& [id, table] : state_.tables) {
      if (!table.damage) continue;
      directory_->options().warn(
          fmt::format("Table {} is disabled: {}", table.table->folder->tableName(), table.damage->message()));
      unapplied |= table.changed_at > table.checkpointed_at;
    }
    if (unapplied) directory_->setAsideCopy(directory_->logPath(), "it holds commits to a table that is disabled");
  }

  void sweepFolder(const std::string& name) {
    const std::optional<TableId> id = parseId(name);
    if (!id) return directory_->setAside(directory_->tablesPath() + '/' + name, kForeignReason);
    directory_->skipIdsBelow(*id + 1);
    if (const auto found = state_.tables.find(*id); found != state_.tables.end()) {
      if (!found->second.damage) sweepParts(*found->second.table);
    } else if (!dropped_.contains(*id)) {
      sweepUnknownTable(*id);
    }
  }

  /// What is not in doubt was dropped, or is the draft of a table that never committed.
  void sweepUnknownTable(TableId id) {
    TableFolder folder(directory_, id);
    folder.setKept(true);
    if (id >= logged_next_id_ && files_.exists(folder.pathOf(kManifestName))) {
      directory_->setAside(folder.path(), "it holds a table that the commit log does not know");
    } else if (torn_) {
      directory_->setAside(folder.path(), kTornReason);
    } else {
      folder.setKept(false);
    }
  }

  void sweepParts(const StoredTable& table) {
    std::unordered_set<UInt64> active;
    table.parts.snapshot().forEach([&](const PartPtr& part) { active.insert(part->id); });
    const TableFolder& folder = *table.folder;
    for (const std::string& name : files_.list(folder.path())) {
      if (!isTableFile(name)) directory_->setAside(folder.pathOf(name), kForeignReason);
      const std::optional<UInt64> id = parseId(name, kPartSuffix);
      if (!id || active.contains(*id)) continue;
      directory_->skipIdsBelow(*id + 1);
      if (torn_) {
        directory_->setAside(folder.pathOf(name), kTornReason);
      } else {
        deletePartFileLater(folder, *id);
      }
    }
  }

  const std::shared_ptr<DataDirectory> directory_;
  FileSystem& files_;
  CommitLog& log_;
  StoreState state_;
  /// For each table of the log's first record: the last record that its manifest includes.
  std::map<TableId, RecordNumber> manifest_records_;
  std::set<TableId> dropped_;
  UInt64 logged_next_id_ = 0;
  bool torn_ = false;
};
}  // namespace

StoreState recover(const std::shared_ptr<DataDirectory>& directory, CommitLog& log) {
  if (directory->files().exists(directory->logPath())) return Recovery(directory, log).run();
  if (!directory->files().list(directory->tablesPath()).empty()) {
    throw Error(ErrorCode::CORRUPTED_DATA,
                "{} holds tables, but the commit log {} is missing. Restore the data directory from a backup",
                directory->tablesPath(), directory->logPath());
  }
  log.create({.next_id = directory->nextId()});
  return {};
}
}  // namespace stoa
