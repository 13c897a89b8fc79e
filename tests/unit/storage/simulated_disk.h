// A file system in memory that loses, reorders and tears whatever was not synced, and fails when it is told to.
#pragma once
#include <functional>
#include <map>
#include <random>
#include "common/io/file_system.h"
#include "metrics/mutex.h"

namespace stoa {
/// Starts with the one durable directory "data". All of its choices follow from the seed.
class SimulatedDisk final : public FileSystem {
 public:
  static constexpr size_t kForever = SIZE_MAX;

  explicit SimulatedDisk(UInt64 seed);

  /// After `good` more operations, the next `bad` ones fail, some of them half done.
  void failAfter(size_t good, size_t bad);
  void heal() { failAfter(0, 0); }
  /// How many operations have been made to fail.
  size_t failures() const { return failures_; }
  /// Keeps any selection of the unsynced changes. Then the disk works again.
  void cutPower();
  /// While it is full, files can grow only into the space that they have reserved.
  void setFull(bool full) { full_ = full; }
  /// Called before each sync of a file.
  std::function<void()> before_sync;

  /// Every file under a directory, at any depth.
  std::vector<std::string> filesUnder(const std::string& directory);
  std::string contentOf(const std::string& path) { return open(path, OpenMode::Read)->readAll(); }
  void overwrite(const std::string& path, std::string_view content);

  std::unique_ptr<File> open(const std::string& path, OpenMode mode) override;
  std::unique_ptr<File> lock(const std::string& path) override;
  bool exists(const std::string& path) override;
  std::vector<std::string> list(const std::string& directory) override;
  void createDirectory(const std::string& path) override;
  void rename(const std::string& from, const std::string& to) override;
  void link(const std::string& from, const std::string& to) override;
  void remove(const std::string& path) override;
  void syncDirectory(const std::string& path) override;
  void syncFiles(const std::string& directory, std::span<const std::string> names) override;

 private:
  struct Node;
  class OpenFile;
  using Names = std::map<std::string, std::shared_ptr<Node>>;
  /// Names that change in one step, and that a sync of `directory` makes durable. A null node removes a name.
  struct NameChange {
    std::string directory;
    Names names;
  };

  bool nextFails();
  void step(const std::string& path);
  std::shared_ptr<Node> find(const std::string& path) const;
  void changeNames(const std::string& path, const Names& names);
  void loseSomeWrites(Node& node);

  Mutex mutex_;
  std::mt19937_64 random_;
  Names names_;
  Names durable_names_;
  std::vector<NameChange> unsynced_names_;
  size_t good_ = 0;
  size_t bad_ = 0;
  size_t failures_ = 0;
  bool full_ = false;
};
}  // namespace stoa
