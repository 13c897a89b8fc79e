// Where the machine keeps its time zones, and which it has.
#pragma once
#include <string>
#include <vector>

namespace stoa {
std::string zoneDirectory();
/// Sorted.
std::vector<std::string> zoneNames();
}  // namespace stoa
