// What the machine, and the cgroup around this process, have to offer.
#pragma once
#include <cstddef>

namespace stoa {
size_t availableMemoryBytes();
/// At least one.
size_t availableCores();
/// Raises the process's limit on open files as far as it may go, and returns it.
size_t raiseOpenFileLimit();
}  // namespace stoa
