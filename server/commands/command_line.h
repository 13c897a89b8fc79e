// Finds the command that the program's arguments name, and runs it.
#pragma once

namespace stoa {
/// Returns the exit status.
int runCommandLine(int argc, const char* const* argv);
}  // namespace stoa
