// The files that `stoa import` was given, as a series of chunks.
#include "server/client/import_files.h"
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>
#include <system_error>
#include "common/text/escaping.h"

namespace stoa {
namespace {
constexpr size_t kChunkBytes = 256 << 10;

[[noreturn]] void failFile(ErrorCode code, const std::string& name) {
  const std::string cause = std::generic_category().message(errno);
  throw Error(code, "Cannot read file {}: {}", quoteString(name), cause);
}

/// In sorted order. A pattern that is a file's name, or matches nothing, stands for itself.
std::vector<std::string> expand(const std::string& pattern) {
  if (access(pattern.c_str(), F_OK) == 0) return {pattern};
  glob_t found{};
  glob(pattern.c_str(), GLOB_BRACE, nullptr, &found);
  std::vector<std::string> names(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  if (names.empty()) names.push_back(pattern);
  return names;
}
}  // namespace

ImportFiles::ImportFiles(const std::vector<std::string>& patterns) {
  for (const std::string& pattern : patterns) {
    if (pattern == kStandardInput) {
      entries_.push_back({pattern});
      continue;
    }
    for (const std::string& name : expand(pattern)) add(name);
  }
}

void ImportFiles::add(const std::string& name) {
  struct stat status{};
  if (stat(name.c_str(), &status) != 0) failFile(ErrorCode::FILE_DOESNT_EXIST, name);
  if (S_ISDIR(status.st_mode)) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "{} is a directory. Name its files, or a glob such as 'folder/*.csv'",
                quoteString(name));
  }
  entries_.push_back({name, S_ISREG(status.st_mode) ? std::optional<uint64_t>(status.st_size) : std::nullopt});
}

std::vector<std::string> ImportFiles::names() const {
  std::vector<std::string> names;
  names.reserve(entries_.size());
  for (const Entry& entry : entries_) names.push_back(entry.name);
  return names;
}

std::optional<uint64_t> ImportFiles::totalBytes() const {
  uint64_t total = 0;
  for (const Entry& entry : entries_) {
    if (!entry.bytes) return std::nullopt;
    total += *entry.bytes;
  }
  return total;
}

std::optional<Chunk> ImportFiles::next(bool by_path) {
  if (stream_) {
    if (std::string bytes = read(); !bytes.empty()) return Chunk{std::move(bytes)};
    stream_.reset();
  }
  if (opened_ == entries_.size()) return std::nullopt;
  return open(entries_[opened_++], by_path);
}

Chunk ImportFiles::open(const Entry& entry, bool by_path) {
  if (by_path && entry.bytes) {
    bytes_read_ += *entry.bytes;
    return {.file_name = entry.name, .local_path = entry.name};
  }
  stream_.reset(entry.name == kStandardInput ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(entry.name.c_str(), "rb"));
  if (!stream_) failFile(ErrorCode::CANNOT_OPEN_FILE, entry.name);
  return {.file_name = entry.name};
}

std::string ImportFiles::read() {
  std::string bytes(kChunkBytes, '\0');
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), stream_.get()));
  if (std::ferror(stream_.get())) failFile(ErrorCode::CANNOT_READ_FROM_FILE_DESCRIPTOR, entries_[opened_ - 1].name);
  bytes_read_ += bytes.size();
  return bytes;
}
}  // namespace stoa
