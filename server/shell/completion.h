// What the word before the cursor may become, by the words around it and the names in the system tables.
#pragma once
#include <string>
#include <vector>

namespace stoa {
class SqlSession;

struct Completions {
  /// The bytes before the cursor that a choice replaces.
  size_t typed_bytes = 0;
  /// Sorted, and quoted where they must be.
  std::vector<std::string> choices;
};

/// `database` is the current one. Has no choices if the server cannot be asked.
Completions complete(SqlSession& session, const std::string& database, std::string_view text, size_t cursor);
}  // namespace stoa
