// Makes an insert's blocks from the columns of a binary format.
#pragma once
#include <functional>
#include "engine/formats/input/input_format.h"
#include "engine/formats/input/typed/value_fitting.h"

namespace stoa {
struct SentColumn {
  SentValues sent;
  /// If there is such a vector: 1 in the rows that ask for the column's DEFAULT. They are NULL too.
  Vector omitted;
};

/// Knows which of a file's columns, its sources, fills each of the insert's. Thread-safe.
class BlockFitter {
 public:
  /// The file's columns are the insert's, in order.
  explicit BlockFitter(std::shared_ptr<const InputFile> file);
  BlockFitter(std::shared_ptr<const InputFile> file, std::span<const std::string> names);

  const InputFile& file() const { return *file_; }
  /// For each of the insert's columns, the file's.
  std::span<const std::optional<size_t>> sources() const { return sources_; }

  using ReadColumn = std::function<SentColumn(size_t source, const DataType& wanted)>;
  /// Calls `read` for each source that is wanted. `rows_before` is for errors.
  Block fit(size_t rows, UInt64 rows_before, const ReadColumn& read) const;

 private:
  std::shared_ptr<const InputFile> file_;
  std::vector<std::optional<size_t>> sources_;
};

using ReadRows = std::function<SentColumn(size_t source, size_t offset, size_t rows)>;
/// Serves any number of rows, in blocks of the usual size.
std::unique_ptr<Morsel> makeFittingMorsel(std::shared_ptr<const BlockFitter> fitter, size_t rows, UInt64 rows_before,
                                          ReadRows read);

std::vector<std::string> namesOf(const Schema& schema);

/// Throws the current exception again, as an Error that says where in the file it arose. One of a library means that
/// the file is no valid `format`.
[[noreturn]] void rethrowAt(const InputFile& file, std::string_view place, std::string_view format = "data");
}  // namespace stoa
