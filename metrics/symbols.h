// Names for the addresses in a stack.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>

namespace stoa {
/// The mangled name of the function around `address`, or nothing. It lives as long as the process. Thread-safe.
std::string_view symbolAt(uint64_t address);

/// `symbol` itself unless it is a mangled C++ name.
std::string demangle(const std::string& symbol);
}  // namespace stoa
