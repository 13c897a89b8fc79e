// The lines of an exported file that are not rows.
#pragma once
#include "engine/formats/input/input_format.h"

namespace stoa {
/// Whether a field is a label such as "Total".
bool isTotalsLabel(std::string_view text);
/// Dashes, such as SQL shells and Markdown put under a header.
bool isRule(std::string_view line, char separator);

// For files that have a dialect.

/// Skips lines of spaces, and repetitions of the header.
const char* skipFiller(std::string_view text, const InputFile& file);
/// Whole rows, without those that would be filler if the file ended there.
std::string_view withoutEmptyRows(std::string_view rows, const Dialect& dialect);
/// The end of a file, without the lines of bare separators that spreadsheets leave under a table with a header.
std::string_view withoutLastFiller(std::string_view text, const InputFile& file);
}  // namespace stoa
