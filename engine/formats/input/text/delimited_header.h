// Works out from the first rows of a CSV or TabSeparated file which column each field goes to.
#pragma once
#include "engine/formats/input/column_matcher.h"
#include "engine/formats/input/text/text_formats.h"

namespace stoa {
struct FieldLayout {
  /// For each field of a row, its column; nothing if it is skipped.
  std::vector<std::optional<size_t>> columns;
  /// The columns that no field goes to.
  std::vector<size_t> omitted;
};

/// Whether the fields are all names of columns, or include all of them.
bool namesColumns(std::span<const std::string> fields, const Schema& columns);

class DelimitedHeader {
 public:
  /// `file` must outlive the header.
  DelimitedHeader(const InputFile& file, HeaderRows expected);

  /// Whether the next row could still belong to the header.
  bool isOpen() const { return next_ != Row::Data; }
  /// Takes the next row while isOpen(), and tells whether it belongs to the header. Throws if it is a wrong one.
  bool accept(std::span<const std::string> fields);
  /// In place of a header. Throws if they do not suit the columns.
  void useNames(std::span<const std::string> names);
  /// Does not change once a row has been declined.
  const FieldLayout& layout() const { return layout_; }

 private:
  enum class Row : UInt8 { Names, Types, Data };
  bool acceptNames(std::span<const std::string> fields);
  bool acceptTypes(std::span<const std::string> fields) const;

  const InputFile& file_;
  const HeaderRows expected_;
  Row next_;
  FieldLayout layout_;
};
}  // namespace stoa
