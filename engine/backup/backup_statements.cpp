// BACKUP and RESTORE. Parts never change, so a backup holds a snapshot and copies it while inserts and merges go on.
#include "common/scheduler/worker_pool.h"
#include "common/text/escaping.h"
#include "engine/backup/backup_folder.h"
#include "engine/backup/detached_parts.h"
#include "engine/backup/step_statement.h"
#include "engine/catalog/catalog.h"
#include "engine/context/configuration.h"
#include "engine/context/context.h"
#include "engine/context/context_shared_part.h"
#include "engine/merges/merge_scheduler.h"
#include "engine/query/random_ids.h"
#include "engine/statements/statement_registry.h"
#include "engine/statements/table_names.h"
#include "engine/views/view_query.h"
#include "storage/part/part_check.h"
#include "storage/store/commit.h"

namespace stoa {
namespace {
std::string requireRoot(const Context& context) {
  std::string root =
      backupRoot(context.configuration()->server.backups_allowed_path, context.catalog().dataDirectory());
  if (root.empty()) {
    throw Error(ErrorCode::INVALID_CONFIG_PARAMETER, "Backups are off, because backups_allowed_path is empty");
  }
  return root;
}

ast::TableName qualified(ast::TableName name, const Context& context) {
  name.database = databaseOf(name, context);
  requireUserDatabase(name.database);
  return name;
}

/// Calls `copy` for each part of each table, and then answers as ClickHouse does.
PreparedStatement prepareCopying(const BackupContent& content, std::string_view status,
                                 std::function<void(size_t table, size_t part)> copy) {
  std::vector<std::pair<size_t, size_t>> parts;
  for (size_t table = 0; table < content.tables.size(); ++table) {
    for (size_t part = 0; part < content.tables[table].parts.size(); ++part) parts.emplace_back(table, part);
  }
  const size_t steps = parts.size() + 1;
  return prepareSteps({{"id", TypeId::String}, {"status", TypeId::String}}, steps,
                      [parts = std::move(parts), status, copy = std::move(copy)](size_t step) {
                        if (step == parts.size()) return Value::List{Value(randomUuid()), Value(status)};
                        copy(parts[step].first, parts[step].second);
                        return Value::List();
                      });
}

BackupTable snapshotOf(const Table& table, const PartsSnapshot& parts, std::string name) {
  BackupTable snapshot{std::move(name), table.definition()};
  forgetDetachedParts(snapshot.definition);
  parts.forEach([&](const PartPtr& part) { snapshot.parts.push_back(*part); });
  return snapshot;
}

/// The views of a database that gets another name must read and fill its tables, not those of the original.
void moveViews(BackupContent& content, const std::string& old_database) {
  for (BackupTable& table : content.tables) moveToDatabase(table.definition.view, old_database, content.database);
}

BackupContent takeSnapshot(const Catalog& catalog, const ast::TableName& from, const ast::TableName& to) {
  if (!from.table.empty()) {
    const TablePtr table = catalog.table(from.database, from.table);
    return {to.database, {snapshotOf(*table, table->parts(), to.table)}};
  }
  const WorkerPool::StandIn stand_in;
  BackupContent content{to.database};
  for (const auto& [table, parts] : catalog.snapshotOf(from.database))
    content.tables.push_back(snapshotOf(*table, parts, table->name()));
  moveViews(content, from.database);
  return content;
}

PreparedStatement prepareBackup(const std::string& name, BackupContent snapshot, const Context& context) {
  const auto content = std::make_shared<const BackupContent>(std::move(snapshot));
  const auto writer = std::make_shared<BackupWriter>(requireRoot(context), name);
  PreparedStatement prepared = prepareCopying(*content, "BACKUP_CREATED", [=](size_t table, size_t index) {
    const PartEntry& part = content->tables[table].parts[index];
    checkPart(part.file, part.rows, content->tables[table].definition.next_column_id);
    writer->copyPart(part);
  });
  prepared.commit = [=] { writer->finish(*content); };
  return prepared;
}

/// The tables that `from` names, under the names that they are to get.
BackupContent chooseTables(const std::string& path, const ast::TableName& from, const ast::TableName& to) {
  BackupContent content = readBackup(path);
  if (content.database != from.database) {
    throw Error(ErrorCode::UNKNOWN_DATABASE, "The backup {} is of database {}, not of {}", path,
                quoteString(content.database), quoteString(from.database));
  }
  content.database = to.database;
  if (from.table.empty()) {
    moveViews(content, from.database);
    return content;
  }
  std::erase_if(content.tables, [&](const BackupTable& table) { return table.name != from.table; });
  if (content.tables.empty()) {
    throw Error(ErrorCode::UNKNOWN_TABLE, "The backup {} has no table {}", path, quoteString(from.table));
  }
  content.tables[0].name = to.table;
  return content;
}

PreparedStatement prepareRestore(const std::string& path, BackupContent chosen, const Context& context) {
  Catalog& catalog = context.catalog();
  const auto content = std::make_shared<const BackupContent>(std::move(chosen));
  const auto tables = std::make_shared<std::vector<NewTable>>();
  for (const BackupTable& table : content->tables) {
    if (const TablePtr existing = catalog.findTable(content->database, table.name)) {
      throw Error(ErrorCode::CANNOT_RESTORE_TABLE, "Table {} already exists. Drop it, or restore AS another name",
                  existing->fullName());
    }
    tables->push_back({table.name, table.definition, catalog.draftStorage(table.definition)});
  }
  PreparedStatement prepared = prepareCopying(*content, "RESTORED", [=](size_t table, size_t part) {
    const BackupTable& source = content->tables[table];
    NewTable& target = (*tables)[table];
    target.parts.push_back(restorePart(path, source, source.parts[part], target.stored->folder));
  });
  prepared.commit = [=, &catalog, &merges = context.shared().merges()] {
    catalog.addTables(content->database, std::move(*tables));
    for (const BackupTable& table : content->tables) {
      if (const TablePtr restored = catalog.findTable(content->database, table.name)) merges.review(*restored);
    }
  };
  return prepared;
}
}  // namespace

PreparedStatement prepare(const ast::Backup& statement, StatementInput& input) {
  const Context& context = input.context;
  const ast::TableName from = qualified(statement.name, context);
  const ast::TableName to = qualified(statement.new_name.value_or(from), context);
  if (!statement.restores) return prepareBackup(statement.path, takeSnapshot(context.catalog(), from, to), context);
  if (!to.table.empty()) context.catalog().requireDatabase(to.database);
  const std::string path = backupPath(requireRoot(context), statement.path);
  return prepareRestore(path, chooseTables(path, from, to), context);
}
}  // namespace stoa
