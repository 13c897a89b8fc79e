// The registry of input formats, and what each of them implements.
#pragma once
#include "engine/formats/format_options.h"
#include "engine/formats/input/input_target.h"
#include "engine/formats/input/spool.h"
#include "engine/pipeline/pipeline.h"
#include "storage/part/column_bounds.h"

namespace stoa {
class ArrivingFile;
class DecompressionLimit;
class File;
class ImportNotes;
struct Dialect;

/// One file of an insert, or its only stream of data.
struct InputFile {
  /// As the user gave it; empty for data that came with a query.
  std::string name;
  std::shared_ptr<const InputTarget> target;
  FormatOptions options;
  Spool spool;
  /// Shared with the insert's other files.
  std::shared_ptr<DecompressionLimit> decompression;
  /// May be empty. Given the bounds, where known, of each of the target's columns: false if the query wants none of
  /// those rows, which a reader may then leave out. Thread-safe.
  std::function<bool(std::span<const std::optional<ColumnBounds>>)> may_match;
  /// How its text is written. Null if that is just as the format and the options say.
  std::shared_ptr<const Dialect> dialect;
  /// Takes what the user should be told, and the rows that are skipped. May be null.
  std::shared_ptr<ImportNotes> notes;

  /// The start of an error message, such as "File 'a.csv', line 3". `place` may be empty.
  std::string describe(std::string_view place = {}) const;
};

/// Turns the uncompressed bytes of one file into morsels, which may outlive it. One thread calls it at a time.
class FormatReader {
 public:
  virtual ~FormatReader() = default;
  /// Called only after nextMorsel() has answered null.
  virtual void write(std::string_view bytes) = 0;
  /// Offers the whole file instead of calls to write(). A reader that wants it takes it.
  virtual void adopt(std::unique_ptr<File>& /*whole*/) {}
  /// Offers a file that comes footer first. A reader that takes it appends to it what write() gets.
  virtual void adoptArriving(std::shared_ptr<ArrivingFile>& /*arriving*/) {}
  /// There are no more bytes.
  virtual void finish() = 0;
  /// Null if it takes more bytes to make one or, after finish(), if there are no more.
  virtual std::unique_ptr<Morsel> nextMorsel() = 0;
};

struct InputFormat {
  /// The first is the format's own, the others are aliases.
  std::vector<std::string> names;
  std::vector<std::string> extensions;
  std::function<std::unique_ptr<FormatReader>(std::shared_ptr<const InputFile>)> open;
  /// Its morsels read the file, and count SelectedBytes as they go. Else bytes count when the reader gets them.
  bool reads_in_morsels = false;
  /// Of a binary format with magic bytes: whether an uncompressed file that starts like this is in it.
  bool (*recognises)(std::string_view first_bytes) = nullptr;
  /// Of a format that carries its columns' names and types: those of the `whole` uncompressed file. `file` has no
  /// target. A column is Nullable unless the file rules NULLs out.
  Schema (*schema)(const InputFile& file, std::unique_ptr<File> whole) = nullptr;
};

const std::vector<InputFormat>& inputFormats();
/// In any case. Throws if there is no such format.
const InputFormat& inputFormatNamed(std::string_view name);
/// In any case, and under the extension of a compressed file. Null if the name suggests none.
const InputFormat* inputFormatOfExtension(std::string_view file_name);
}  // namespace stoa
