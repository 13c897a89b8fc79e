// The files that a query may read.
#pragma once
#include "engine/import/stored_file.h"

namespace stoa {
struct ServerSettings;

/// Those that a path or a glob names. Throws DATABASE_ACCESS_DENIED if it leads out of user_files_path, by `..` or by a
/// symbolic link, and FILE_DOESNT_EXIST if a path that is no glob names nothing.
std::vector<StoredFile> findUserFiles(const std::string& pattern, const ServerSettings& server);
}  // namespace stoa
