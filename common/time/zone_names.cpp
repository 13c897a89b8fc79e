#include "common/time/zone_names.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

namespace stoa {
std::string zoneDirectory() {
  const char* directory = std::getenv("TZDIR");
  return directory && *directory ? directory : "/usr/share/zoneinfo";
}

std::vector<std::string> zoneNames() {
  const std::filesystem::path directory = zoneDirectory();
  std::vector<std::string> names;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(directory, ignored)) {
    std::string name = entry.path().lexically_relative(directory);
    // Tables, and the copies under posix/ and right/, have names in lower case.
    if (name[0] >= 'A' && name[0] <= 'Z' && entry.is_regular_file(ignored)) names.push_back(std::move(name));
  }
  std::ranges::sort(names);
  return names;
}
}  // namespace stoa
