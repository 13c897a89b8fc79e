// The registry of input formats, and what each of them implements.
#pragma once
#include "engine/formats/format_options.h"
#include "engine/formats/input/input_target.h"
#include "engine/pipeline/pipeline.h"

namespace stoa {
class File;

/// One file of an insert, or its only stream of data.
struct InputFile {
  /// As the user gave it; empty for data that came with a query.
  std::string name;
  std::shared_ptr<const InputTarget> target;
  FormatOptions options;
  std::string spool_directory;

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
};

/// Names and extensions match in any case. Both throw if there is no such format.
const InputFormat& inputFormatNamed(std::string_view name);
/// Looks under the extension of a compressed file.
const InputFormat& inputFormatOfFile(std::string_view file_name);
}  // namespace stoa
