// Where input that cannot be read as a stream waits on the disk.
#pragma once
#include <memory>
#include <string>

namespace stoa {
class File;
class SpillSpace;

struct Spool {
  /// Made when first needed.
  std::string directory;
  /// May be null.
  SpillSpace* space = nullptr;
  /// Such bytes cost their sender next to nothing, so they count toward the limit of `space`.
  bool takes_decompressed = false;

  /// It has no name, so that its space is freed however the insert or the process ends.
  std::unique_ptr<File> makeFile() const;
};
}  // namespace stoa
