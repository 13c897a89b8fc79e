// Draws rows as a table of aligned columns.
#pragma once
#include "common/text/column_writer.h"
#include "engine/formats/format_options.h"

namespace stoa {
enum class Grid : UInt8 { Full, Compact, Space };

/// The first `head_rows` rows of a result, and then its last ones.
struct ShownRows {
  Block block;
  size_t head_rows;
  UInt64 total_rows;
};

/// A few rows that are too wide for a screen are written as Vertical instead.
void drawTable(const Schema& schema, const ShownRows& rows, Grid grid, const FormatOptions& options, TextBuffer& out);
}  // namespace stoa
