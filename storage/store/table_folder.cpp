#include "storage/store/table_folder.h"

namespace stoa {
namespace {
void removeFolder(DataDirectory& directory, const std::string& path) {
  FileSystem& files = directory.files();
  if (!files.exists(path)) return;
  const std::string prefix = path + '/';
  for (const std::string& name : files.list(path)) {
    if (isTableFile(name)) {
      files.remove(prefix + name);
    } else {
      directory.setAside(prefix + name, "its table is gone, and Stoa did not write it");
    }
  }
  files.remove(path);
}
}  // namespace

TableFolder::TableFolder(std::shared_ptr<DataDirectory> directory, TableId id)
    : directory_(std::move(directory)), id_(id), path_(directory_->tablePath(id)) {}

TableFolder::~TableFolder() {
  if (kept_) return;
  directory_->background().post([&directory = *directory_, path = path_] { removeFolder(directory, path); });
}

std::string TableFolder::tableName() const {
  LockGuard lock(mutex_);
  return table_name_;
}

void TableFolder::setTableName(std::string name) {
  LockGuard lock(mutex_);
  table_name_ = std::move(name);
}

std::unique_ptr<File> TableFolder::createFile(std::string_view name) {
  if (!created_) directory_->files().createDirectory(path_);
  created_ = true;
  return directory_->files().open(pathOf(name), OpenMode::Create);
}

void TableFolder::sync(std::span<const std::string> names) {
  directory_->files().syncFiles(path_, names);
  if (!durable_) directory_->files().syncDirectory(directory_->tablesPath());
  durable_ = true;
}

bool isTableFile(std::string_view name) {
  return name == kManifestName || name == kNewManifestName || parseId(name, kPartSuffix) ||
         parseId(name, kDetachedSuffix);
}
}  // namespace stoa
