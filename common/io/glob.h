// Finds the files whose paths match a pattern.
#pragma once
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace stoa {
bool isGlob(std::string_view pattern);

/// `*`, `?` and `[a-c]` match within a name, but no point at its start. `**` matches any number of folders, and
/// `{a,b}` and `{08..12}` stand for each of their choices. Gives the paths that exist, sorted, relative ones as seen
/// from `base`. `admit` sees every path before it is looked at, and may throw.
std::vector<std::filesystem::path> expandGlob(const std::string& pattern, const std::filesystem::path& base = {},
                                              const std::function<void(const std::filesystem::path&)>& admit = {});
}  // namespace stoa
