#include "server/config/watched_files.h"
#include <sys/stat.h>
#include <algorithm>
#include <filesystem>
#include "common/error.h"

namespace stoa {
namespace {
std::string stampOf(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return "";
  return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

std::vector<std::string> listXmlFiles(const std::string& folder, std::error_code& failure) {
  std::vector<std::string> paths;
  for (std::filesystem::directory_iterator entry(folder, failure); entry != end(entry); entry.increment(failure)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with('.') && name.ends_with(".xml")) paths.push_back(entry->path());
  }
  std::ranges::sort(paths);
  return paths;
}
}  // namespace

bool WatchedFiles::add(const std::string& path) {
  stamps_.emplace_back(path, stampOf(path));
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 || errno != ENOENT;
}

std::vector<std::string> WatchedFiles::addFolder(const std::string& path) {
  std::error_code failure;
  std::vector<std::string> files = listXmlFiles(path, failure);
  listings_.emplace_back(path, files);
  if (failure && add(path)) throw Error(ErrorCode::CANNOT_LOAD_CONFIG, "Cannot list {}: {}", path, failure.message());
  for (const std::string& file : files) add(file);
  return files;
}

bool WatchedFiles::haveChanged() const {
  std::error_code ignored;
  return std::ranges::any_of(stamps_, [](const auto& file) { return stampOf(file.first) != file.second; }) ||
         std::ranges::any_of(listings_,
                             [&](const auto& folder) { return listXmlFiles(folder.first, ignored) != folder.second; });
}
}  // namespace stoa
