#include "engine/catalog/catalog.h"

#include "common/suggest.h"
#include "engine/catalog/merge_tree_table.h"
#include "engine/catalog/suitable_parts.h"
#include "engine/catalog/table_engines.h"
#include "engine/retention/retention_key.h"
#include "sql/formatter.h"
#include "storage/buffer_pool.h"
#include "storage/store/store.h"

namespace stoa {
namespace {
constexpr std::string_view kReservedDatabase = "system";

thread_local const std::shared_ptr<const Catalog::Version>* frozen_version = nullptr;

class DamagedTable final : public Table {
 public:
  DamagedTable(const TableState& state, Error cause)
      : Table(state.table, state.name.database, state.name.table), cause_(std::move(cause)) {}

  bool isDamaged() const override { return true; }
  const TableDefinition& definition() const override { fail(); }
  PartsSnapshot parts() const override { fail(); }
  std::shared_ptr<TableReader> read(const Context& /*context*/, bool /*final*/) const override { fail(); }

 private:
  [[noreturn]] void fail() const {
    throw Error(cause_.code(), "Table {} is disabled: {}. Put that right and restart, or drop the table", fullName(),
                cause_.message());
  }

  const Error cause_;
};

void placeParts(const StoredTable& stored, const TableDefinition& definition, const CatalogOptions& options) {
  if (engineOf(definition).parts != TableEngine::Parts::InMemory || stored.folder->partMemory()) return;
  STOA_CHECK(options.table_memory);
  stored.folder->keepPartsIn(options.table_memory);
}

void checkRetentionOf(const TablePtr& table) {
  if (engineOf(table->definition()).hasParts()) checkRetention(*MergeTreeTable::from(table));
}

StoreOptions storeOptions(const CatalogOptions& catalog) {
  StoreOptions store{.path = catalog.data_directory, .max_open_part_files = catalog.max_open_part_files};
  if (catalog.warn) store.warn = catalog.warn;
  if (catalog.pool) store.forget_part = [pool = catalog.pool](UInt64 id) { pool->forget(id); };
  return store;
}

template <class Map>
std::vector<std::string> namesIn(const Map& map) {
  std::vector<std::string> names;
  names.reserve(map.size());
  for (const auto& [name, value] : map) names.push_back(name);
  return names;
}

template <class Map>
auto& tablesOf(Map& databases, std::string_view name) {
  const auto found = databases.find(name);
  if (found != databases.end()) return found->second;
  throw Error(ErrorCode::UNKNOWN_DATABASE, "Database {} does not exist{}", quoteIdentifierIfNeeded(name),
              suggestNearest(name, namesIn(databases)));
}

template <class Map>
auto& tableIn(Map& databases, std::string_view database, std::string_view name) {
  auto& tables = tablesOf(databases, database);
  if (const auto found = tables.find(name); found != tables.end()) return found->second;
  throw Error(ErrorCode::UNKNOWN_TABLE, "Table {} does not exist{}",
              formatTableName({std::string(database), std::string(name)}), suggestNearest(name, namesIn(tables)));
}
}  // namespace

void requireUserDatabase(std::string_view name) {
  if (name != kReservedDatabase) return;
  throw Error(ErrorCode::DATABASE_ACCESS_DENIED, "The database {} and its tables cannot be changed", name);
}

struct Catalog::Version {
  explicit Version(Databases all) : databases(std::move(all)) {
    for (const auto& [database, tables] : databases) {
      for (const auto& [name, table] : tables) {
        if (!table->isDamaged() && table->definition().view.isMaterialized()) materialized_views.push_back(table);
      }
    }
  }

  Databases databases;
  std::vector<TablePtr> materialized_views;
};

Catalog::Frozen::Frozen(const std::shared_ptr<const Version>& version) { frozen_version = &version; }

Catalog::Frozen::~Frozen() { frozen_version = nullptr; }

Catalog::Catalog(CatalogOptions options)
    : options_(std::move(options)),
      store_(std::make_unique<Store>(posixFileSystem(), storeOptions(options_))),
      latest_(std::make_shared<const Version>(load())) {}

Catalog::~Catalog() = default;

Catalog::Databases Catalog::load() const {
  const StoreState state = store_->state();
  Databases databases{{std::string(kDefaultDatabase), {}}, {std::string(kReservedDatabase), {}}};
  for (const std::string& name : state.databases) databases.try_emplace(name);
  for (const auto& [id, table] : state.tables) {
    databases[table.name.database][table.name.table] = loadTable(table);
  }
  return databases;
}

TablePtr Catalog::loadTable(const TableState& state) const {
  if (state.damage) return std::make_shared<DamagedTable>(state, *state.damage);
  try {
    TablePtr table = makeTable(state.table, state.name, decodeDefinition(state.definition, "Its definition"));
    requireSuitableParts(table);
    return table;
  } catch (const Error& error) {
    if (options_.warn) {
      options_.warn(fmt::format("Table {} is disabled: {}", state.table->folder->tableName(), error.message()));
    }
    return std::make_shared<DamagedTable>(state, error);
  }
}

TablePtr Catalog::makeTable(std::shared_ptr<StoredTable> stored, const StoredName& name,
                            TableDefinition definition) const {
  placeParts(*stored, definition, options_);
  const TableEngine& engine = engineOf(definition);
  return engine.make(*store_, std::move(stored), name, std::move(definition));
}

std::shared_ptr<const Catalog::Version> Catalog::latest() const {
  SharedLockGuard lock(mutex_);
  return latest_;
}

std::shared_ptr<const Catalog::Version> Catalog::current() const { return frozen_version ? *frozen_version : latest(); }

bool Catalog::hasDatabase(std::string_view name) const { return current()->databases.contains(name); }

void Catalog::requireDatabase(std::string_view name) const { tablesOf(current()->databases, name); }

std::vector<std::string> Catalog::databaseNames() const { return namesIn(current()->databases); }

TablePtr Catalog::findTable(std::string_view database, std::string_view name) const {
  const auto version = current();
  const auto tables = version->databases.find(database);
  if (tables == version->databases.end()) return nullptr;
  const auto found = tables->second.find(name);
  return found == tables->second.end() ? nullptr : found->second;
}

TablePtr Catalog::table(std::string_view database, std::string_view name) const {
  return tableIn(current()->databases, database, name);
}

std::vector<TablePtr> Catalog::tables() const {
  const auto version = current();
  std::vector<TablePtr> all;
  for (const auto& [database, tables] : version->databases) {
    for (const auto& [name, table] : tables) all.push_back(table);
  }
  return all;
}

std::vector<TablePtr> Catalog::viewsFedBy(std::string_view database, std::string_view name) const {
  std::vector<TablePtr> views;
  const auto version = current();
  for (const TablePtr& view : version->materialized_views) {
    const ast::TableName& source = view->definition().view.source;
    if (source.table == name && source.database == database) views.push_back(view);
  }
  return views;
}

std::vector<std::pair<TablePtr, PartsSnapshot>> Catalog::snapshotOf(std::string_view database) const {
  std::vector<std::pair<TablePtr, PartsSnapshot>> all;
  store_->betweenCommits([&] {
    const auto version = latest();
    for (const auto& [name, table] : tablesOf(version->databases, database)) all.emplace_back(table, table->parts());
  });
  return all;
}

std::string Catalog::temporaryDirectory() const { return options_.data_directory + "/tmp"; }

TablePtr Catalog::draftTable(std::string database, std::string name, TableDefinition definition) {
  TablePtr draft = makeTable(store_->draftTable(), {std::move(database), std::move(name)}, std::move(definition));
  checkRetentionOf(draft);
  return draft;
}

std::shared_ptr<StoredTable> Catalog::draftStorage(const TableDefinition& definition) {
  std::shared_ptr<StoredTable> stored = store_->draftTable();
  placeParts(*stored, definition, options_);
  return stored;
}

bool Catalog::admitsTable(std::string_view database, std::string_view name, IfExists if_exists) const {
  requireUserDatabase(database);
  requireDatabase(database);
  const TablePtr existing = findTable(database, name);
  if (existing && if_exists == IfExists::Fail) {
    throw Error(ErrorCode::TABLE_ALREADY_EXISTS, "Table {} already exists", existing->fullName());
  }
  return !existing || if_exists == IfExists::Replace;
}

void Catalog::createDatabase(const std::string& name, bool if_not_exists) {
  LockGuard lock(change_mutex_);
  if (hasDatabase(name)) {
    if (if_not_exists) return;
    throw Error(ErrorCode::DATABASE_ALREADY_EXISTS, "Database {} already exists", quoteIdentifierIfNeeded(name));
  }
  Databases next = current()->databases;
  next.try_emplace(name);
  publish({.created_databases = {name}}, std::move(next));
}

void Catalog::dropDatabase(const std::string& name, bool if_exists) {
  requireUserDatabase(name);
  if (name == kDefaultDatabase) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "The database {} cannot be dropped. Drop its tables instead", name);
  }
  LockGuard lock(change_mutex_);
  if (if_exists && !hasDatabase(name)) return;
  Databases next = current()->databases;
  Commit commit{.dropped_databases = {name}};
  for (const auto& [table_name, table] : tablesOf(next, name)) {
    commit.tables.push_back({.table = table->stored(), .drop = true});
  }
  next.erase(name);
  publish(std::move(commit), std::move(next));
}

void Catalog::addTable(const TablePtr& draft, IfExists if_exists, std::vector<NewParts> parts) {
  LockGuard lock(change_mutex_);
  if (admitsTable(draft->database(), draft->name(), if_exists)) publishTable(draft, std::move(parts));
}

void Catalog::addSystemTable(const TablePtr& draft) {
  LockGuard lock(change_mutex_);
  if (!findTable(draft->database(), draft->name())) publishTable(draft, {});
}

void Catalog::publishTable(const TablePtr& draft, std::vector<NewParts> parts) {
  Databases next = current()->databases;
  // Retention must be able to create its log on a full disk.
  Commit commit{.frees_space = draft->database() == kReservedDatabase};
  if (const TablePtr replaced = std::exchange(next[draft->database()][draft->name()], draft)) {
    commit.tables.push_back({.table = replaced->stored(), .drop = true});
  }
  commit.tables.push_back({.table = draft->stored(),
                           .name = StoredName{draft->database(), draft->name()},
                           .definition = encodeDefinition(draft->definition())});
  for (NewParts& added : parts) addToCommit(std::move(added), commit);
  publish(std::move(commit), std::move(next));
}

void Catalog::addTables(const std::string& database, std::vector<NewTable> tables) {
  LockGuard lock(change_mutex_);
  Commit commit;
  if (!hasDatabase(database)) commit.created_databases.push_back(database);
  Databases next = current()->databases;
  Tables& members = next[database];
  for (NewTable& table : tables) {
    if (commit.created_databases.empty()) admitsTable(database, table.name, IfExists::Fail);
    const StoredName name{database, table.name};
    members[table.name] = makeTable(table.stored, name, table.definition);
    commit.tables.push_back({.table = table.stored,
                             .name = name,
                             .definition = encodeDefinition(table.definition),
                             .added = std::move(table.parts)});
  }
  publish(std::move(commit), std::move(next));
}

void Catalog::dropTable(const std::string& database, const std::string& name, bool if_exists, bool only_view) {
  requireUserDatabase(database);
  LockGuard lock(change_mutex_);
  if (if_exists && !findTable(database, name)) return;
  const TablePtr dropped = table(database, name);
  if (only_view && dropped->definition().view.query.empty()) {
    throw Error(ErrorCode::INCORRECT_QUERY, "{} is not a view. Use DROP TABLE", dropped->fullName());
  }
  Commit commit{.tables = {{.table = dropped->stored(), .drop = true}}};
  Databases next = current()->databases;
  next[database].erase(name);
  publish(std::move(commit), std::move(next));
}

void Catalog::alterTable(const std::string& database, const std::string& name,
                         const std::function<Alteration(const TablePtr&)>& alter) {
  requireUserDatabase(database);
  LockGuard lock(change_mutex_);
  const TablePtr old = table(database, name);
  Alteration alteration = alter(old);
  const UInt32 version = alteration.definition.schema_version = old->definition().schema_version + 1;

  Commit commit{.frees_space = alteration.added.empty()};
  TableChange& change = commit.tables.emplace_back(TableChange{.table = old->stored(),
                                                               .definition = encodeDefinition(alteration.definition),
                                                               .removed = std::move(alteration.removed),
                                                               .added = std::move(alteration.added)});
  if (alteration.changes_types) {
    change.check = [&old, count = change.removed.size()] {
      if (old->parts().size() == count) return;
      throw Error(ErrorCode::NO_SUCH_DATA_PART, "Table {} got new parts while it was being altered", old->fullName());
    };
    commit.before_visible = [&] { old->stored()->oldest_writable_schema = version; };
  }
  Databases next = current()->databases;
  next[database][name] = makeTable(old->stored(), {database, name}, std::move(alteration.definition));
  checkRetentionOf(next[database][name]);
  publish(std::move(commit), std::move(next), {&old, 1});
}

void Catalog::renameTables(std::span<const TableMove> moves, bool exchange) {
  LockGuard lock(change_mutex_);
  Databases next = current()->databases;
  for (const TableMove& move : moves) {
    requireUserDatabase(move.from_database);
    requireUserDatabase(move.to_database);
    TablePtr& source = tableIn(next, move.from_database, move.from_table);
    if (exchange) {
      source.swap(tableIn(next, move.to_database, move.to_table));
    } else if (tablesOf(next, move.to_database).try_emplace(move.to_table, source).second) {
      next[move.from_database].erase(move.from_table);
    } else {
      throw Error(ErrorCode::TABLE_ALREADY_EXISTS, "Table {} already exists",
                  formatTableName({move.to_database, move.to_table}));
    }
  }

  Commit commit;
  std::vector<TablePtr> moved;
  for (auto& [database, tables] : next) {
    for (auto& [name, table] : tables) {
      if (table->database() == database && table->name() == name) continue;
      commit.tables.push_back({.table = table->stored(), .name = StoredName{database, name}});
      moved.push_back(std::exchange(table, makeTable(table->stored(), {database, name}, table->definition())));
    }
  }
  publish(std::move(commit), std::move(next), moved);
}

void Catalog::publish(Commit commit, Databases next, std::span<const TablePtr> retired) {
  STOA_CHECK(!frozen_version);
  auto version = std::make_shared<const Version>(std::move(next));
  commit.before_visible = [retired, also = std::move(commit.before_visible)] {
    for (const TablePtr& table : retired) table->retire();
    if (also) also();
  };
  commit.after_visible = [&] {
    LockGuard lock(mutex_);
    latest_.swap(version);  // The old version is freed once no lock is held.
  };
  store_->commit(std::move(commit));
}
}  // namespace stoa
