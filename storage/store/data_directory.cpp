#include "storage/store/data_directory.h"

#include <unistd.h>
#include <algorithm>
#include <charconv>

namespace stoa {
DataDirectory::DataDirectory(FileSystem& files, StoreOptions options)
    : files_(files),
      options_(std::move(options)),
      descriptors_(files, options_.max_open_part_files),
      background_(options_.warn) {}

std::unique_ptr<File> DataDirectory::claim() {
  if (!files_.exists(path())) {
    files_.createDirectory(path());
    files_.syncDirectory(path() + "/..");
  }
  const std::string lock_path = path() + "/lock";
  std::unique_ptr<File> lock = files_.lock(lock_path);
  if (!lock) {
    const std::optional<UInt64> owner = parseId(files_.open(lock_path, OpenMode::Read)->readAll(), "\n");
    throw Error(ErrorCode::CANNOT_OPEN_FILE,
                "The data directory {} is in use: {} holds the lock on it. Stop that process, send your queries to it, "
                "or choose another directory",
                path(), owner ? fmt::format("process {}", *owner) : "another process");
  }
  try {
    lock->truncate(0);
    lock->write(0, fmt::format("{}\n", ::getpid()));
  } catch (const Error& error) {
    options_.warn(error.message());  // The number is only for the message above, so a full disk must not stop us.
  }
  files_.createDirectory(tablesPath());
  return lock;
}

bool DataDirectory::holdSmallPart(size_t bytes) {
  if (small_parts_bytes_.fetch_add(bytes) + bytes <= options_.max_small_parts_memory_bytes) return true;
  releaseSmallPart(bytes);
  return false;
}

void DataDirectory::setAside(const std::string& from, std::string_view reason) {
  const std::string to = freshAsidePath(from);
  files_.rename(from, to);
  options_.warn(fmt::format("Moved {} to {}: {}", from, to, reason));
}

void DataDirectory::setAsideCopy(const std::string& from, std::string_view reason) {
  const std::string to = freshAsidePath(from);
  const std::unique_ptr<File> copy = files_.open(to, OpenMode::Create);
  copy->write(0, files_.open(from, OpenMode::Read)->readAll());
  copy->sync();
  files_.syncDirectory(path() + "/set_aside");
  options_.warn(fmt::format("Copied {} to {}: {}", from, to, reason));
}

std::string DataDirectory::freshAsidePath(const std::string& original) {
  files_.createDirectory(path() + "/set_aside");
  std::string name = original.substr(path().size() + 1);
  std::replace(name.begin(), name.end(), '/', '-');
  for (size_t copy = 1;; ++copy) {
    std::string candidate = fmt::format("{}/set_aside/{}.{}", path(), name, copy);
    if (!files_.exists(candidate)) return candidate;
  }
}

std::string partFileName(UInt64 id) { return std::to_string(id).append(kPartSuffix); }

std::optional<UInt64> parseId(std::string_view name, std::string_view suffix) {
  Int64 id = 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), id);
  if (error != std::errc() || id <= 0 || name.front() == '0' || name.substr(end - name.data()) != suffix) return {};
  return id;
}
}  // namespace stoa
