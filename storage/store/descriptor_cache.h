// Keeps the part files that were read most recently open.
#pragma once
#include <list>
#include <unordered_map>
#include "common/io/file_system.h"
#include "metrics/mutex.h"

namespace stoa {
/// At most `capacity` files are open, besides those being read at this moment. Thread-safe.
class DescriptorCache {
 public:
  DescriptorCache(FileSystem& files, size_t capacity) : files_(files), capacity_(capacity) {}

  std::shared_ptr<const File> open(UInt64 id, const std::string& path) STOA_EXCLUDES(mutex_);
  void close(UInt64 id) STOA_EXCLUDES(mutex_);

 private:
  struct Entry {
    UInt64 id;
    std::shared_ptr<const File> file;
  };
  std::shared_ptr<const File> find(UInt64 id) STOA_EXCLUDES(mutex_);
  /// Returns the file, so that the caller can close it after unlocking.
  std::shared_ptr<const File> take(UInt64 id) STOA_REQUIRES(mutex_);

  FileSystem& files_;
  const size_t capacity_;
  Mutex mutex_;
  std::list<Entry> recent_first_ STOA_GUARDED_BY(mutex_);
  std::unordered_map<UInt64, std::list<Entry>::iterator> by_id_ STOA_GUARDED_BY(mutex_);
};
}  // namespace stoa
