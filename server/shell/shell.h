// The interactive shell of `stoa client` and `stoa local`.
#pragma once
#include <string>

namespace stoa {
class SqlSession;

/// Reads statements from the terminal on standard input, until the user leaves. Throws only if it cannot begin.
void runShell(SqlSession& session, const std::string& default_format);
/// Keeps escape sequences in values from reaching the terminal through tables. Warns if the server does not let it.
void guardTerminal(SqlSession& session);
}  // namespace stoa
