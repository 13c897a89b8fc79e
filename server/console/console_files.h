// The files of server/console/page, which the build puts into the program: see cmake/embed_console.cmake.
#pragma once
#include <span>
#include <string_view>

namespace stoa {
struct ConsoleFile {
  std::string_view name;
  std::string_view text;
};

std::span<const ConsoleFile> consoleFiles();
}  // namespace stoa
