// What the machine, and the cgroups around this process, have to offer.
#pragma once
#include <cstddef>
#include <string>

namespace stoa {
/// The paths of /proc and of the cgroups' files are taken to begin at `root`.
size_t availableMemoryBytes(const std::string& root = "");
/// At least one.
size_t availableCores(const std::string& root = "");
/// Raises the process's limit on open files as far as it may go, and returns it.
size_t raiseOpenFileLimit();
}  // namespace stoa
