// The files and folders that a configuration was read from, as they were then.
#pragma once
#include <string>
#include <vector>

namespace stoa {
class WatchedFiles {
 public:
  /// Call it before reading the file, which need not exist. Returns false only if it is certain that it does not.
  bool add(const std::string& path);
  /// Adds the folder and the XML files in it, and returns those in the order of their names. It need not exist.
  std::vector<std::string> addFolder(const std::string& path);
  /// Whether a file has been changed, added or removed since.
  bool haveChanged() const;

 private:
  std::vector<std::pair<std::string, std::string>> stamps_;
  std::vector<std::pair<std::string, std::vector<std::string>>> listings_;
};
}  // namespace stoa
