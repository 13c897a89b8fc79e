#include "common/io/file_system.h"

namespace stoa {
std::string File::readAll() const {
  std::string bytes(size(), '\0');
  read(0, bytes);
  return bytes;
}
}  // namespace stoa
