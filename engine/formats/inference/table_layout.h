// Finds the table among the first rows of a delimited file: where it starts, and whether that is with a header.
#pragma once
#include "engine/formats/inference/evidence.h"
#include "engine/formats/input/text/sample_row.h"

namespace stoa {
class TableLayout {
 public:
  /// None of `rows` is blank, and there is at least one. Without `may_have_titles`, the table starts at the first.
  TableLayout(std::span<const SampleRow> rows, bool may_have_titles);

  /// The rows before this one are titles.
  size_t firstRow() const { return first_; }
  bool hasHeader() const { return has_header_; }
  /// Whether the row under the header has words, and no values, where the rows below have values: units, perhaps.
  bool hasSecondHeader() const { return has_second_header_; }
  /// Whether that row may be one of units all the same: it has no such value, and either a word or nothing but NULLs.
  bool hasDoubtfulFirstRow() const { return has_doubtful_first_row_; }
  /// The fields that most rows have.
  size_t width() const { return kinds_.size(); }
  /// The share of the table's rows that have that many.
  double regularity() const { return regularity_; }
  /// The columns of numbers, times or truth values.
  size_t typedColumns() const;

 private:
  /// How a row fills the typed columns.
  struct Filling {
    size_t words = 0;
    size_t values = 0;
  };

  void profile(std::span<const SampleRow> rows);
  Filling fillingOf(const SampleRow& row) const;
  bool fits(const SampleRow& row) const;
  bool contrastsWithValues(const SampleRow& row) const;
  size_t findTypedHeader(std::span<const SampleRow> rows) const;
  size_t findTextHeader(std::span<const SampleRow> rows) const;

  /// Text for a column that is not typed.
  std::vector<Evidence::Kind> kinds_;
  /// The width without the empty columns at the end.
  size_t used_width_ = 0;
  size_t first_ = 0;
  bool has_header_ = false;
  bool has_second_header_ = false;
  bool has_doubtful_first_row_ = false;
  double regularity_ = 0;
};

/// The number of fields up to the last that is not empty.
size_t usedWidth(const SampleRow& row);
}  // namespace stoa
