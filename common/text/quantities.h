// Large numbers, rounded for people.
#pragma once
#include <string>

namespace stoa {
/// 1.23 million
std::string readableQuantity(double value, int digits = 2);
/// 1.18 MiB
std::string readableSize(double bytes, int digits = 2);
/// 1.23 MB
std::string readableDecimalSize(double bytes, int digits = 2);
}  // namespace stoa
