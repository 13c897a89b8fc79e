// Runs one statement for the shell: shows its progress, cancels it on Ctrl-C, and says how it ended.
#pragma once
#include <string>

namespace stoa {
class Screen;
class SqlSession;

/// Returns whether it succeeded with no Ctrl-C. Its error is shown, not thrown.
bool runWatched(SqlSession& session, Screen& screen, const std::string& text, const std::string& default_format);
}  // namespace stoa
