// How long the process has run.
#pragma once
#include <chrono>

namespace stoa {
inline const std::chrono::steady_clock::time_point kProcessStart = std::chrono::steady_clock::now();

inline double uptimeSeconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - kProcessStart).count();
}
}  // namespace stoa
