// The one importer: turns the bytes of an insert, one file or many, into blocks.
#pragma once
#include "engine/import/stored_file.h"

namespace stoa {
class ChunkQueue;

/// As a format's name: each file's content and extension give its format.
constexpr std::string_view kFormatByExtension = "Auto";

struct InputRequest {
  /// An input format's name, in any case, or kFormatByExtension.
  std::string format;
  FormatOptions options;
  InputTarget target;
  /// The data that followed the statement in the query's text. It comes before what is in `chunks`.
  std::string inline_data;
  /// May be null.
  std::shared_ptr<ChunkQueue> chunks;
  Spool spool;
  /// Null for one that only this request counts toward.
  std::shared_ptr<DecompressionLimit> decompression;
  /// These come before all other data.
  std::vector<StoredFile> files;
  /// As in InputFile. Both may be empty.
  std::shared_ptr<ImportNotes> notes;
  decltype(InputFile::may_match) may_match;
};

/// Null for kFormatByExtension, in any case. Throws if there is no such format.
const InputFormat* namedFormat(std::string_view name);

/// Refuses an unknown format at once. The source ends only when `chunks` has finished, and fails if it is aborted.
std::shared_ptr<Source> makeInputSource(InputRequest request);
}  // namespace stoa
