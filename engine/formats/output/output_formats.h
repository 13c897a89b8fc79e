// The registry of output formats, and the sink that writes a query's result in one of them.
#pragma once
#include <functional>
#include <memory>
#include <optional>
#include "common/types/data_type.h"
#include "common/vectors/vector.h"
#include "engine/formats/format_options.h"

namespace stoa {
class ChunkQueue;
class FormatWriter;
class Sink;

/// What formats may show after the rows.
struct ResultSummary {
  double elapsed_seconds = 0;
  UInt64 rows_read = 0;
  UInt64 bytes_read = 0;
  std::optional<Block> totals;  ///< One row.
  std::optional<UInt64> rows_before_limit;
};

struct OutputFormat {
  std::string name;
  std::string content_type;
  std::function<std::unique_ptr<FormatWriter>(const Schema&, const FormatOptions&)> make_writer;
  bool shows_rows_before_limit = false;
};

/// By any of its names, in any case. Throws UNKNOWN_FORMAT.
const OutputFormat& findOutputFormat(std::string_view name);
std::span<const OutputFormat> outputFormats();

/// Must stand behind the gate (Pipeline::keepOrder). It pushes nothing before the first block or the end, so that an
/// early error can still set the HTTP status, and it leaves ChunkQueue::finish() to the caller. `summarize`, if
/// given, is called once, after the last row.
std::shared_ptr<Sink> makeOutputSink(const OutputFormat& format, const Schema& schema, const FormatOptions& options,
                                     std::shared_ptr<ChunkQueue> output, std::function<ResultSummary()> summarize = {});
}  // namespace stoa
