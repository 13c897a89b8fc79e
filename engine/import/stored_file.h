// A file of an import that can be read more than once, and the spooling that makes one of an upload.
#pragma once
#include "engine/formats/input/input_format.h"

namespace stoa {
class ChunkQueue;

struct StoredFile {
  /// As the user gave it.
  std::string name;
  /// Its bytes, which may be compressed. Thread-safe.
  std::function<std::unique_ptr<File>()> open;
  /// Null until it is known.
  std::shared_ptr<const Dialect> dialect;
};

StoredFile fileOnDisk(std::string name, std::string path);

/// A source without rows that appends to `files` those that come in `chunks`, after any `inline_data`. All that were
/// not on the disk already share one file of `spool`.
std::shared_ptr<Source> makeSpoolSource(std::string inline_data, std::shared_ptr<ChunkQueue> chunks, Spool spool,
                                        std::vector<StoredFile>& files);
}  // namespace stoa
