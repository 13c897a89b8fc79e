// The databases and tables of one data directory.
#pragma once
#include <functional>
#include <map>
#include "engine/catalog/table.h"
#include "metrics/shared_mutex.h"

namespace stoa {
class BufferPool;
class Store;
class TimeZone;
struct Commit;
struct NewParts;
struct StoredName;
struct TableState;

constexpr std::string_view kDefaultDatabase = "default";

struct CatalogOptions {
  std::string data_directory;
  const TimeZone* server_time_zone = nullptr;
  /// The most part files that stay open between reads.
  size_t max_open_part_files = 256;
  /// Told of damage and repairs at start-up, and of failures in the background. Called from any thread.
  std::function<void(const std::string&)> warn;
  /// The pool that parts are read through, if it should let go of those that are deleted. It outlives the catalog.
  BufferPool* pool = nullptr;
  /// What the rows of Memory tables are charged to.
  std::shared_ptr<MemoryBudget> table_memory;
};

/// A table's next definition, and the parts that change with it.
struct Alteration {
  TableDefinition definition;
  std::vector<PartPtr> removed;
  std::vector<PartEntry> added;
  /// Parts written for the old definition cannot be read with the new one. So the commit throws NO_SUCH_DATA_PART
  /// unless `removed` is all of them, and inserts that are under way fail.
  bool changes_types = false;
};

/// A table of any engine that comes into being with its parts.
struct NewTable {
  std::string name;
  TableDefinition definition;
  /// From Catalog::draftStorage().
  std::shared_ptr<StoredTable> stored;
  std::vector<PartEntry> parts;
};

struct TableMove {
  std::string from_database;
  std::string from_table;
  std::string to_database;
  std::string to_table;
};

/// Thread-safe. Look-ups take a lock of the catalog's own just long enough to copy a pointer, and never wait for the
/// disk. `default` always exists. `system` counts as a database, but only its stored logs are kept here.
class Catalog {
 public:
  enum class IfExists : UInt8 { Fail, Skip, Replace };

  /// All databases and tables between two changes. It keeps the files of those that are dropped later.
  struct Version;
  /// While it lasts, this thread's look-ups see one version, and the thread may change nothing. A statement is prepared
  /// so, since its rights, its columns and its views are each found by a look-up of their own.
  class Frozen {
   public:
    explicit Frozen(const std::shared_ptr<const Version>& version);
    ~Frozen();
    Frozen(const Frozen&) = delete;
    Frozen& operator=(const Frozen&) = delete;
  };

  /// Opens the directory, or makes a new one, and owns it until destroyed. Throws if someone else does.
  explicit Catalog(CatalogOptions options);
  /// A clean stop: checkpoints. No query may be running.
  ~Catalog();

  std::shared_ptr<const Version> latest() const STOA_EXCLUDES(mutex_);
  bool hasDatabase(std::string_view name) const;
  /// Throws UNKNOWN_DATABASE, with a suggestion.
  void requireDatabase(std::string_view name) const;
  /// Sorted.
  std::vector<std::string> databaseNames() const;
  /// Null if the database or the table is missing.
  TablePtr findTable(std::string_view database, std::string_view name) const;
  /// Throws UNKNOWN_DATABASE or UNKNOWN_TABLE, with a suggestion.
  TablePtr table(std::string_view database, std::string_view name) const;
  /// Of all databases, sorted by database and name.
  std::vector<TablePtr> tables() const;
  /// The materialized views that inserts under this name feed, sorted likewise.
  std::vector<TablePtr> viewsFedBy(std::string_view database, std::string_view name) const;
  /// The tables of a database, with the parts that they all have at one moment. Waits for a commit that is under way.
  std::vector<std::pair<TablePtr, PartsSnapshot>> snapshotOf(std::string_view database) const;

  const std::string& dataDirectory() const { return options_.data_directory; }
  /// For temporary files. It may not exist yet.
  std::string temporaryDirectory() const;

  /// A table that nobody else sees until addTable(), so that rows can be written to it first. Does no I/O.
  TablePtr draftTable(std::string database, std::string name, TableDefinition definition);
  /// Somewhere to write the parts of a NewTable. Does no I/O.
  std::shared_ptr<StoredTable> draftStorage(const TableDefinition& definition);
  /// Whether a table of this name should be created now: throws, or says no, as addTable() would.
  bool admitsTable(std::string_view database, std::string_view name, IfExists if_exists) const;

  // Each of these is one durable commit, and waits for the disk.
  void createDatabase(const std::string& name, bool if_not_exists) STOA_EXCLUDES(change_mutex_);
  void dropDatabase(const std::string& name, bool if_exists) STOA_EXCLUDES(change_mutex_);
  /// Publishes a draft together with new parts, of its own or of other tables.
  void addTable(const TablePtr& draft, IfExists if_exists, std::vector<NewParts> parts) STOA_EXCLUDES(change_mutex_);
  /// For a table that the server keeps for itself in `system`. Does nothing if it exists.
  void addSystemTable(const TablePtr& draft) STOA_EXCLUDES(change_mutex_);
  /// All or none, and their database too if it is missing. Throws TABLE_ALREADY_EXISTS.
  void addTables(const std::string& database, std::vector<NewTable> tables) STOA_EXCLUDES(change_mutex_);
  void dropTable(const std::string& database, const std::string& name, bool if_exists, bool only_view)
      STOA_EXCLUDES(change_mutex_);
  /// Puts a new Table, with the same stored() and the next schema version, in the place of the present one, from
  /// which `alter` works out the change. No other definition changes meanwhile, so it should be quick.
  void alterTable(const std::string& database, const std::string& name,
                  const std::function<Alteration(const TablePtr&)>& alter) STOA_EXCLUDES(change_mutex_);
  /// One after another, all or none. With `exchange`, each pair of tables swaps names instead.
  void renameTables(std::span<const TableMove> moves, bool exchange) STOA_EXCLUDES(change_mutex_);

 private:
  using Tables = std::map<std::string, TablePtr, std::less<>>;
  using Databases = std::map<std::string, Tables, std::less<>>;

  /// What this thread sees.
  std::shared_ptr<const Version> current() const;
  /// Makes `commit` durable, and then `next` visible, in which the `retired` tables have successors.
  void publish(Commit commit, Databases next, std::span<const TablePtr> retired = {}) STOA_REQUIRES(change_mutex_)
      STOA_EXCLUDES(mutex_);
  void publishTable(const TablePtr& draft, std::vector<NewParts> parts) STOA_REQUIRES(change_mutex_);
  Databases load() const;
  TablePtr loadTable(const TableState& state) const;
  TablePtr makeTable(std::shared_ptr<StoredTable> stored, const StoredName& name, TableDefinition definition) const;

  const CatalogOptions options_;
  const std::unique_ptr<Store> store_;
  /// Held through a whole change, disk included.
  Mutex change_mutex_;
  mutable SharedMutex mutex_;
  std::shared_ptr<const Version> latest_ STOA_GUARDED_BY(mutex_);
};

/// Throws for `system`, in which nothing can be created, written or dropped.
void requireUserDatabase(std::string_view name);
}  // namespace stoa
