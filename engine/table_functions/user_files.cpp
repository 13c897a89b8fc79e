// A path is judged by where it really leads, before anything is learnt of what is there.
#include "engine/table_functions/user_files.h"
#include <algorithm>
#include "common/io/glob.h"
#include "common/text/escaping.h"
#include "engine/context/server_settings.h"

namespace stoa {
namespace {
namespace fs = std::filesystem;

/// Empty if it cannot be followed.
fs::path resolve(const fs::path& path) {
  std::error_code ignored;
  const fs::path absolute = fs::absolute(path.empty() ? "." : path, ignored);
  // The first pass stops at a missing folder, which a later `..` may cancel.
  const fs::path resolved = fs::weakly_canonical(fs::weakly_canonical(absolute, ignored), ignored);
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

bool isInside(const fs::path& path, const fs::path& root) {
  return !root.empty() && std::mismatch(root.begin(), root.end(), path.begin(), path.end()).first == root.end();
}
}  // namespace

std::vector<StoredFile> findUserFiles(const std::string& pattern, const ServerSettings& server) {
  const bool may_read_all = server.user_files_path == "/";
  const fs::path root = resolve(fs::path(server.path) / server.user_files_path);
  const auto admit = [&](const fs::path& path) {
    if (may_read_all || (!server.user_files_path.empty() && isInside(resolve(path), root))) return;
    throw Error(ErrorCode::DATABASE_ACCESS_DENIED, "The path {} is not inside the folder {} (user_files_path)",
                quoteString(pattern), quoteString(server.user_files_path));
  };
  if (pattern.find('\0') != std::string::npos) throw Error(ErrorCode::BAD_ARGUMENTS, "A path cannot hold a zero byte");
  const fs::path base = may_read_all ? fs::path() : root;
  admit(base / pattern);

  std::error_code ignored;
  const bool is_literal = fs::exists(base / pattern, ignored);
  if (!is_literal && !isGlob(pattern))
    throw Error(ErrorCode::FILE_DOESNT_EXIST, "File {} does not exist", quoteString(pattern));
  std::vector<StoredFile> files;
  for (const fs::path& path : is_literal ? std::vector{base / pattern} : expandGlob(pattern, base, admit)) {
    if (fs::is_regular_file(path, ignored)) {
      files.push_back(fileOnDisk(fs::path(pattern).is_absolute() || may_read_all ? path : path.lexically_relative(root),
                                 resolve(path)));
    } else if (is_literal) {
      throw Error(ErrorCode::INCORRECT_FILE_NAME,
                  "{} is no regular file. For a folder, use a glob such as 'folder/*.csv'", quoteString(pattern));
    }
  }
  return files;
}
}  // namespace stoa
