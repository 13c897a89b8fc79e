// Numbers and dates as people and spreadsheets write them, put into the form that the parsers read.
#pragma once
#include <optional>
#include "engine/formats/input/dialect.h"

namespace stoa {
std::string_view withoutBlanks(std::string_view text);
/// NULL, NA, n/a, #N/A, MySQL's 0000-00-00 and their like, or nothing at all.
bool isNullWord(std::string_view text);

/// Without the marks between thousands, and with a point and an ASCII sign. Nothing if it is no number with this mark.
std::optional<std::string> plainNumber(std::string_view text, char decimal_mark);
/// A date, with or without a time, as ISO 8601. Nothing if there is no such date, or if the order is unknown and
/// matters. Only the date is checked.
std::optional<std::string> plainTime(std::string_view text, DateOrder order);

/// The value 0.`significant` times ten to the power of `point`.
struct Digits {
  /// Of a plain number.
  explicit Digits(std::string_view number);
  bool operator==(const Digits&) const = default;

  int whole() const { return point > 0 ? point : 0; }
  int scale() const;

  /// With no zero at either end.
  std::string significant;
  int point = 0;
};

/// Whether the nearest value of the float type is written with the same digits as this plain number.
bool fitsFloat(std::string_view number, TypeId type);
/// The digits that the fraction of a second in this plain time needs.
int scaleOfTime(std::string_view time);

/// The type itself, unless it is an Array.
const DataType& innermostElement(const DataType& type);

/// What the parser of `type` should get in place of `text`, if anything.
std::optional<std::string> respell(std::string_view text, const DataType& type, Spelling spelling);
/// Whether the parser of `type` would round or drop digits of `text`.
bool losesDigits(std::string_view text, const DataType& type);
/// Whether that parser would make quite another value of it: infinity of a large number, or 1970 of what is no date.
bool isMisread(std::string_view text, const DataType& type);
/// To follow "is not a valid Date": why not, if that is not plain to see.
std::string explainRefusal(std::string_view text, const DataType& type, Spelling spelling);
}  // namespace stoa
