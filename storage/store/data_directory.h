// Where things lie in a data directory, and what all of its tables and parts share.
#pragma once
#include <atomic>
#include <optional>
#include "storage/store/background_queue.h"
#include "storage/store/descriptor_cache.h"

namespace stoa {
using TableId = UInt64;

struct StoreOptions {
  std::string path;
  Warn warn = [](const std::string& /*message*/) {};
  /// Called with the id of each part whose file has been deleted, so that caches can drop it.
  std::function<void(UInt64)> forget_part = [](UInt64 /*id*/) {};
  size_t max_open_part_files = 256;
  /// A part of up to this size rides in its commit's record, and stays in memory until a checkpoint writes its file.
  size_t max_small_part_bytes = size_t{64} << 10;
  /// While small parts hold this much memory, new ones get files at once, which slows inserts to the checkpoints' pace.
  size_t max_small_parts_memory_bytes = size_t{32} << 20;
  /// How much the log grows between checkpoints. It bounds the work of a start-up after a crash.
  size_t checkpoint_log_bytes = size_t{16} << 20;
  /// Without it, background work waits for Store::finishBackgroundWork(), which makes a test repeatable.
  bool background_thread = true;
};

/// Thread-safe.
class DataDirectory {
 public:
  DataDirectory(FileSystem& files, StoreOptions options);

  FileSystem& files() const { return files_; }
  const StoreOptions& options() const { return options_; }
  DescriptorCache& descriptors() { return descriptors_; }
  BackgroundQueue& background() { return background_; }

  const std::string& path() const { return options_.path; }
  std::string logPath() const { return path() + "/commit.log"; }
  std::string tablesPath() const { return path() + "/tables"; }
  std::string tablePath(TableId table) const { return tablesPath() + '/' + std::to_string(table); }

  /// Creates what is missing, and makes this process the only owner for as long as it holds the result.
  std::unique_ptr<File> claim();

  /// Tables and parts are numbered from one counter.
  UInt64 newId() { return next_id_.fetch_add(1); }
  UInt64 nextId() const { return next_id_.load(); }
  /// For start-up only.
  void skipIdsBelow(UInt64 id) { next_id_ = std::max(nextId(), id); }

  /// Whether a small part of this size may be kept in memory now. If so, it must be released later.
  bool holdSmallPart(size_t bytes);
  void releaseSmallPart(size_t bytes) { small_parts_bytes_ -= bytes; }
  /// For a part that the log holds already, whatever the limit says.
  void forceSmallPart(size_t bytes) { small_parts_bytes_ += bytes; }

  /// Moves a file or folder to where nothing reads or deletes it, and reports that with the `reason`.
  void setAside(const std::string& from, std::string_view reason);
  void setAsideCopy(const std::string& from, std::string_view reason);

 private:
  std::string freshAsidePath(const std::string& original);

  FileSystem& files_;
  const StoreOptions options_;
  DescriptorCache descriptors_;
  BackgroundQueue background_;
  std::atomic<UInt64> next_id_ = 1;
  std::atomic<size_t> small_parts_bytes_ = 0;
};

constexpr std::string_view kPartSuffix = ".part";
constexpr std::string_view kDetachedSuffix = ".detached";

std::string partFileName(UInt64 id);
/// The id in a name that is exactly an id and then `suffix`.
std::optional<UInt64> parseId(std::string_view name, std::string_view suffix = "");
}  // namespace stoa
