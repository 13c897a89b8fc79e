// A backup on disk: a folder with a manifest and a copy of each part's file.
#include "engine/backup/backup_folder.h"
#include <algorithm>
#include <filesystem>
#include "common/io/checksum.h"
#include "common/scheduler/task_group.h"
#include "common/text/escaping.h"
#include "engine/query/random_ids.h"
#include "metrics/mutex.h"
#include "storage/part/part_check.h"
#include "storage/store/commit.h"
#include "storage/store/preamble.h"
#include "storage/store/stored_part.h"

namespace stoa {
namespace {
constexpr std::string_view kMagic = "STOA.BAK";
constexpr std::string_view kHiddenPrefix = ".unfinished-";
constexpr size_t kMaxNameBytes = 200;
constexpr UInt64 kCopyBytes = 1 << 20;

/// Keeps this server from taking a folder for abandoned between its creation and its locking.
Mutex claiming_folders;

std::string manifestPath(const std::string& folder) { return fmt::format("{}/{}", folder, kManifestName); }

/// What is left after a failure only takes space, and is no backup.
void removeFolder(const std::string& path) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

void copyBytes(const PartFile& from, const std::function<void(UInt64 offset, std::string_view)>& write) {
  Buffer<char> bytes;
  for (UInt64 offset = 0; offset < from.size(); offset += bytes.size()) {
    checkCancelled();
    bytes.resize(std::min(kCopyBytes, from.size() - offset));
    from.read(offset, bytes);
    write(offset, {bytes.data(), bytes.size()});
  }
}

class BackupPart final : public PartFile {
 public:
  BackupPart(const std::string& backup_path, const PartEntry& part)
      : path_(backup_path + '/' + partFileName(part.id)),
        part_(part),
        file_(posixFileSystem().open(path_, OpenMode::Read)) {}

  UInt64 id() const override { return part_.id; }
  UInt64 size() const override { return part_.bytes; }
  std::string describe() const override { return path_; }
  void read(UInt64 offset, std::span<char> target) const override { file_->read(offset, target); }

 private:
  const std::string path_;
  const PartEntry& part_;
  const std::unique_ptr<File> file_;
};

std::string encodeManifest(const BackupContent& content) {
  BinaryWriter out;
  writePreamble(out, kMagic);
  out.writeString(content.database);
  out.writeVarint(content.tables.size());
  for (const BackupTable& table : content.tables) {
    out.writeString(table.name);
    out.writeString(encodeDefinition(table.definition));
    out.writeVarint(table.parts.size());
    for (const PartEntry& part : table.parts) writePartFields(out, part);
  }
  out.writeFixed(checksum(out.view()));
  return std::move(out).finish();
}

BackupContent decodeManifest(std::string_view bytes, const std::string& path) {
  BinaryReader in(bytes, path);
  readPreamble(in, kMagic, path);
  const size_t summed = bytes.size() - sizeof(UInt64);
  if (BinaryReader(bytes.substr(summed), path).readFixed<UInt64>() != checksum(bytes.substr(0, summed))) {
    in.fail("its checksum does not match");
  }
  BackupContent content{std::string(in.readString())};
  content.tables.resize(in.readCount());
  for (BackupTable& table : content.tables) {
    table.name = in.readString();
    table.definition = decodeDefinition(in.readString(), path);
    table.parts.resize(in.readCount());
    for (PartEntry& part : table.parts) part = readPartFields(in);
  }
  return content;
}

/// Gives the faults of a backup's files a code of their own, so that they are not taken for a table's.
template <class Read>
auto blameBackup(Read read) {
  try {
    return read();
  } catch (const Error& error) {
    checkCancelled();
    if (error.code() == ErrorCode::MEMORY_LIMIT_EXCEEDED || error.code() == ErrorCode::UNKNOWN_FORMAT_VERSION) throw;
    throw Error(ErrorCode::BACKUP_DAMAGED, "Cannot read the backup: {}", error.message());
  }
}
}  // namespace

std::string backupRoot(const std::string& setting, const std::string& data_directory) {
  return setting.empty() || setting.starts_with('/') ? setting : data_directory + '/' + setting;
}

std::string backupPath(const std::string& root, const std::string& name) {
  const auto is_forbidden = [](unsigned char character) { return character == '/' || character < ' '; };
  if (name.empty() || name.size() > kMaxNameBytes || name[0] == '.' ||
      std::any_of(name.begin(), name.end(), is_forbidden)) {
    throw Error(ErrorCode::BAD_ARGUMENTS,
                "{} cannot name a backup. Give 1 to {} bytes with no slash and no dot in front: it becomes a folder in "
                "backups_allowed_path",
                quoteExcerpt(name), kMaxNameBytes);
  }
  for (const std::string_view archive : {".zip", ".tar", ".tgz", ".gz", ".zst"}) {
    if (!name.ends_with(archive)) continue;
    throw Error(ErrorCode::NOT_IMPLEMENTED, "Backups in {} archives are not supported. Name a folder", archive);
  }
  return root + '/' + name;
}

void removeUnfinishedBackups(const std::string& root) {
  const LockGuard lock(claiming_folders);
  std::error_code ignored;
  for (std::filesystem::directory_iterator entry(root, ignored), end; entry != end; entry.increment(ignored)) {
    if (!entry->path().filename().string().starts_with(kHiddenPrefix) || entry->is_symlink(ignored)) continue;
    try {
      if (const auto unused = posixFileSystem().lock(manifestPath(entry->path()))) removeFolder(entry->path());
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it has just been finished, or is not ours to delete.
    }
  }
}

BackupWriter::BackupWriter(std::string root, const std::string& name)
    : root_(std::move(root)),
      path_(backupPath(root_, name)),
      hidden_path_(fmt::format("{}/{}{}", root_, kHiddenPrefix, randomUuid())) {
  requireFreeName();
  removeUnfinishedBackups(root_);
  const LockGuard lock(claiming_folders);
  posixFileSystem().createDirectory(hidden_path_);
  manifest_ = posixFileSystem().lock(manifestPath(hidden_path_));
  if (!manifest_) throw Error(ErrorCode::CANNOT_OPEN_FILE, "Another server is deleting {}. Try again", hidden_path_);
}

BackupWriter::~BackupWriter() { removeFolder(hidden_path_); }

void BackupWriter::requireFreeName() const {
  if (posixFileSystem().exists(path_)) throw Error(ErrorCode::BACKUP_ALREADY_EXISTS, "{} already exists", path_);
}

void BackupWriter::copyPart(const PartEntry& part) {
  const auto file =
      posixFileSystem().open(hidden_path_ + '/' + written_.emplace_back(partFileName(part.id)), OpenMode::Create);
  copyBytes(*part.file, [&](UInt64 offset, std::string_view bytes) { file->write(offset, bytes); });
}

void BackupWriter::finish(const BackupContent& content) {
  FileSystem& files = posixFileSystem();
  manifest_->write(0, encodeManifest(content));
  written_.emplace_back(kManifestName);
  files.syncFiles(hidden_path_, written_);
  requireFreeName();
  files.rename(hidden_path_, path_);  // Fails if another backup has taken the name even since.
  files.syncDirectory(root_);
  files.syncDirectory(root_ + "/..");
}

BackupContent readBackup(const std::string& path) {
  if (!posixFileSystem().exists(path)) throw Error(ErrorCode::BACKUP_NOT_FOUND, "There is no backup at {}", path);
  const std::string manifest = manifestPath(path);
  return blameBackup(
      [&] { return decodeManifest(posixFileSystem().open(manifest, OpenMode::Read)->readAll(), manifest); });
}

PartEntry restorePart(const std::string& path, const BackupTable& table, const PartEntry& part,
                      std::shared_ptr<TableFolder> folder) {
  const auto source = blameBackup([&] {
    auto file = std::make_shared<BackupPart>(path, part);
    checkPart(file, part.rows, table.definition.next_column_id);
    return file;
  });
  PartFileWriter writer(std::move(folder));
  copyBytes(*source, [&](UInt64 /*offset*/, std::string_view bytes) { writer.write(bytes); });
  PartEntry restored = writer.finish();
  restored.rows = part.rows;
  restored.partition = part.partition;
  restored.source_bounds = part.source_bounds;
  return restored;
}
}  // namespace stoa
