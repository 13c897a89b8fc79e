// Turns a filter's bytes into row numbers.
#pragma once
#include <span>
#include "common/types/physical_type.h"

namespace stoa {
/// Writes the positions of the bytes that are not 0, and returns how many. `rows` is a Buffer as long as `flags`.
size_t selectNonZero(std::span<const UInt8> flags, UInt32* rows);
}  // namespace stoa
