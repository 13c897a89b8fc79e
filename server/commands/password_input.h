// The ways to give a command a password that keep it out of the list of processes.
#pragma once
#include <iosfwd>
#include <string>

namespace stoa {
/// STOA_PASSWORD, or the first line of the file that STOA_PASSWORD_FILE names. Empty with neither.
std::string passwordFromEnvironment();
/// Reads a line from the terminal, which does not show it.
std::string askPassword(const char* prompt);
/// The first line of `input`, without its ending.
std::string readPasswordLine(std::istream& input);
}  // namespace stoa
