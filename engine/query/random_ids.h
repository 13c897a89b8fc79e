// Random names for queries and for marks in their output.
#pragma once
#include <string>

namespace stoa {
/// A UUID of version 4.
std::string randomUuid();
/// Lower-case letters.
std::string randomLetters(size_t count);
}  // namespace stoa
