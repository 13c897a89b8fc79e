// The files that `stoa import` was given, as a series of chunks.
#include "server/client/import_files.h"
#include <sys/stat.h>
#include <unistd.h>
#include <cstring>
#include <system_error>
#include "common/io/glob.h"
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
  std::vector<std::string> names;
  for (const std::filesystem::path& path : expandGlob(pattern)) names.push_back(path);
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
    if (std::string bytes = stretches_.empty() ? read() : readStretch(); !bytes.empty()) return Chunk{std::move(bytes)};
    stream_.reset();
    stretches_.clear();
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

std::optional<FooterFirst> ImportFiles::putParquetFooterFirst() {
  // The file starts with the magic bytes, and ends with the footer, its size in 4 bytes and the magic bytes again.
  constexpr std::string_view kMagic = "PAR1";
  constexpr size_t kTrailerBytes = sizeof(uint32_t) + kMagic.size();
  const uint64_t size = entries_[opened_ - 1].bytes.value_or(0);
  if (size < kTrailerBytes || readAt(0, kMagic.size()) != kMagic) return std::nullopt;
  const std::string trailer = readAt(size - kTrailerBytes, kTrailerBytes);
  if (trailer.size() != kTrailerBytes || !trailer.ends_with(kMagic)) return std::nullopt;
  uint32_t metadata_bytes = 0;
  std::memcpy(&metadata_bytes, trailer.data(), sizeof metadata_bytes);
  const uint64_t footer_bytes = metadata_bytes + kTrailerBytes;
  if (footer_bytes >= size) return std::nullopt;
  stretches_ = {{0, size - footer_bytes}, {size - footer_bytes, size}};
  return FooterFirst{size, footer_bytes};
}

std::string ImportFiles::readAt(uint64_t offset, size_t count) const {
  std::string bytes(count, '\0');
  const ssize_t got = pread(fileno(stream_.get()), bytes.data(), count, static_cast<off_t>(offset));
  if (got < 0) failFile(ErrorCode::CANNOT_READ_FROM_FILE_DESCRIPTOR, entries_[opened_ - 1].name);
  bytes.resize(got);
  return bytes;
}

std::string ImportFiles::readStretch() {
  if (stretches_.size() > 1 && stretches_.back().begin == stretches_.back().end) stretches_.pop_back();
  Stretch& stretch = stretches_.back();
  std::string bytes = readAt(stretch.begin, std::min(kChunkBytes, stretch.end - stretch.begin));
  stretch.begin += bytes.size();
  bytes_read_ += bytes.size();
  return bytes;
}
}  // namespace stoa
