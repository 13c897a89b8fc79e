// Braces are multiplied out first. Each result is then followed down the folders, a name at a time.
#include "common/io/glob.h"
#include <fnmatch.h>
#include <set>
#include "common/error.h"
#include "common/scheduler/task_group.h"
#include "common/text/scalar_parsing.h"

namespace stoa {
namespace {
namespace fs = std::filesystem;

constexpr size_t kNotFound = std::string_view::npos;
constexpr size_t kMaxPaths = 100'000;
constexpr size_t kMaxPatternBytes = 4096;

void requireFew(size_t paths) {
  if (paths > kMaxPaths) throw Error(ErrorCode::BAD_ARGUMENTS, "The pattern stands for more than {} paths", kMaxPaths);
}

std::vector<std::string> choicesOf(std::string_view inside) {
  std::vector<std::string> choices;
  const size_t dots = inside.find("..");
  if (UInt32 first = 0, last = 0;
      dots != kNotFound && parseNumber(inside.substr(0, dots), first) && parseNumber(inside.substr(dots + 2), last)) {
    if (first > last) std::swap(first, last);
    requireFew(last - first);
    for (UInt64 number = first; number <= last; ++number)
      choices.push_back(fmt::format("{:0{}}", number, inside[0] == '0' ? dots : 1));
    return choices;
  }
  for (size_t comma = 0; comma != kNotFound; inside.remove_prefix(comma + 1)) {
    comma = inside.find(',');
    choices.emplace_back(inside.substr(0, comma));
  }
  return choices;
}

class Walk {
 public:
  Walk(const fs::path& base, const std::function<void(const fs::path&)>& admit) : base_(base), admit_(admit) {}

  void expand(const std::string& pattern) {
    requireFew(++patterns_);
    const size_t closing = pattern.find('}');
    const size_t opening = closing == kNotFound ? kNotFound : pattern.rfind('{', closing);
    if (opening != kNotFound) {
      for (const std::string& choice :
           choicesOf(std::string_view(pattern).substr(opening + 1, closing - opening - 1))) {
        expand(pattern.substr(0, opening) + choice + pattern.substr(closing + 1));
      }
      return;
    }
    const fs::path path(pattern);
    descend(path.is_absolute() ? fs::path() : base_, path.begin(), path.end());
  }

  std::vector<fs::path> found() const { return {found_.begin(), found_.end()}; }

 private:
  void descend(fs::path path, fs::path::iterator name, const fs::path::iterator& end) {
    checkCancelled();
    for (; name != end && !isGlob(name->native()); ++name) path /= *name;
    if (admit_) admit_(path);
    std::error_code ignored;
    if (name == end) {
      if (fs::exists(path, ignored)) found_.insert(path);
      return requireFew(found_.size());
    }
    const bool is_deep = name->native().starts_with("**");
    if (*name == "**" && std::next(name) != end) descend(path, std::next(name), end);
    for (const fs::directory_entry& entry : fs::directory_iterator(path.empty() ? "." : path, ignored)) {
      const fs::path child = entry.path().filename();
      if (child.native().starts_with('.') && !name->native().starts_with('.')) continue;
      if (is_deep && entry.is_directory(ignored)) {
        if (!entry.is_symlink(ignored)) descend(path / child, name, end);
      } else if (fnmatch(name->c_str(), child.c_str(), 0) == 0) {
        descend(path / child, std::next(name), end);
      }
    }
  }

  const fs::path& base_;
  const std::function<void(const fs::path&)>& admit_;
  size_t patterns_ = 0;
  std::set<fs::path> found_;
};
}  // namespace

bool isGlob(std::string_view pattern) { return pattern.find_first_of("*?[{") != kNotFound; }

std::vector<fs::path> expandGlob(const std::string& pattern, const fs::path& base,
                                 const std::function<void(const fs::path&)>& admit) {
  if (pattern.size() > kMaxPatternBytes)
    throw Error(ErrorCode::BAD_ARGUMENTS, "The path is longer than {} bytes", kMaxPatternBytes);
  Walk walk(base, admit);
  walk.expand(pattern);
  return walk.found();
}
}  // namespace stoa
