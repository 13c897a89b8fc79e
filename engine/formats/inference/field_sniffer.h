// Finds the separator and the quoting of delimited text, by trying each and judging the table that results.
#pragma once
#include "engine/formats/inference/sniffer.h"
#include "engine/formats/input/text/sample_row.h"

namespace stoa {
/// Up to `max_rows` whole rows, without those that are blank.
std::vector<SampleRow> splitSample(Sample sample, FieldStyle style, size_t max_rows);

/// `format` and `is_named` are as for sniffDelimited(). `separator` is the one that the file states, or 0.
FieldStyle sniffFieldStyle(const InputFile& file, const TextFormat* format, bool is_named, char separator,
                           Sample sample);
}  // namespace stoa
