// The files that `stoa import` was given, as a series of chunks.
#pragma once
#include <cstdio>
#include <vector>
#include "common/scheduler/chunk_queue.h"

namespace stoa {
class ImportFiles {
 public:
  static constexpr std::string_view kStandardInput = "-";

  /// Each pattern is a path, else a glob, or kStandardInput. Throws if one matches nothing, or a directory.
  explicit ImportFiles(const std::vector<std::string>& patterns);

  std::vector<std::string> names() const;
  /// Nothing if some are pipes.
  std::optional<uint64_t> totalBytes() const;
  /// Thread-safe.
  uint64_t bytesRead() const { return bytes_read_.load(std::memory_order_relaxed); }

  /// Each file starts with an empty chunk that names it. With `by_path`, a regular file's is its only one, and has its
  /// path. Nothing after the last file.
  std::optional<Chunk> next(bool by_path);
  /// Right after a file's first chunk. If it is a regular Parquet file, the chunks that follow start with its footer.
  std::optional<FooterFirst> putParquetFooterFirst();

 private:
  struct Entry {
    std::string name;
    /// Only of a regular file.
    std::optional<uint64_t> bytes;
  };
  struct Stretch {
    uint64_t begin;
    uint64_t end;
  };
  void add(const std::string& name);
  Chunk open(const Entry& entry, bool by_path);
  std::string read();
  std::string readAt(uint64_t offset, size_t count) const;
  std::string readStretch();

  std::vector<Entry> entries_;
  size_t opened_ = 0;
  std::unique_ptr<FILE, int (*)(FILE*)> stream_{nullptr, std::fclose};
  /// Of a file that goes footer first: the stretches still to be read, the next one last.
  std::vector<Stretch> stretches_;
  std::atomic<uint64_t> bytes_read_ = 0;
};
}  // namespace stoa
