// A store on a simulated disk, beside a plain model of what it should hold.
#pragma once
#include "storage/store/store.h"
#include "tests/unit/storage/simulated_disk.h"

namespace stoa {
/// For each table, the bytes of its parts, or just "damaged", beside its definition and tokens. A database is its name
/// and a dot, with no parts.
using Contents = std::map<std::string, std::multiset<std::string>>;

/// Each change updates the model if it succeeds, and throws if it does not. Background work runs only in tidy().
class ModelledStore {
 public:
  /// Parts above this size get files at once.
  static constexpr size_t kSmallBytes = 300;

  explicit ModelledStore(UInt64 seed) : disk(seed), random_(seed) {}

  void open();
  void close() { store.reset(); }
  /// Ends the store with no further I/O, as SIGKILL does.
  void kill();
  void tidy() const { store->finishBackgroundWork(); }

  /// Replaces a table of that name.
  void create(const std::string& name, const std::vector<size_t>& part_sizes);
  void insert(const std::string& name, const std::vector<size_t>& part_sizes);
  void merge(const std::string& name);
  /// Does nothing if the table has had this token.
  void insertOnce(const std::string& name, UInt64 token);
  /// A new definition, and with it new parts for all of the old ones, or none.
  void alter(const std::string& name, bool rewrites);
  /// As retention does: drops a part of one table and notes that in the other, in one commit.
  void expire(const std::string& name, const std::string& log);
  void exchange(const std::string& first, const std::string& second);
  void truncate(const std::string& name);
  void drop(const std::string& name);
  void toggleDatabase(const std::string& name);
  /// Any of the above, or a checkpoint.
  void changeAtRandom();

  Contents read() const;
  std::shared_ptr<StoredTable> find(const std::string& name) const;
  static UInt128 hashOf(UInt64 token) { return UInt128{token} << 64 | 7; }
  static PartEntry writePart(const StoredTable& table, std::string_view bytes);
  /// The files that the tables should have after a checkpoint, sorted.
  std::vector<std::string> expectedFiles() const;

  SimulatedDisk disk;
  std::vector<std::string> warnings;
  std::unique_ptr<Store> store;
  Contents model;
  /// What a crash may bring to light instead, because commits failed and said that they were in doubt.
  std::vector<Contents> in_doubt;

 private:
  void addParts(TableChange& change, std::multiset<std::string>& parts, const std::vector<size_t>& sizes);
  void replaceParts(TableChange& change, std::multiset<std::string>& contents);
  void commit(Commit commit, Contents next);

  std::mt19937_64 random_;
};
}  // namespace stoa
