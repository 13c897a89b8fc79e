// What an output format implements, and the families of formats.
#pragma once
#include "common/text/column_writer.h"
#include "engine/formats/output/output_formats.h"

namespace stoa {
/// Writes one result. Each call ends on a whole character.
class FormatWriter {
 public:
  virtual ~FormatWriter() = default;
  virtual void writePrefix(TextBuffer& /*out*/) {}
  virtual void writeRows(const Block& block, TextBuffer& out) = 0;
  virtual void writeSuffix(const ResultSummary& /*summary*/, TextBuffer& /*out*/) {}
  /// Whether the format shows where blocks end. If not, it gets large ones in pieces.
  virtual bool takesWholeBlocks() const { return false; }
  /// Whether bytes that are not UTF-8 must be replaced before they leave.
  virtual bool needsValidUtf8() const { return false; }
};

using OutputFormats = std::vector<OutputFormat>;
constexpr const char* kPlainText = "text/plain; charset=UTF-8";
constexpr const char* kJson = "application/json; charset=UTF-8";
constexpr const char* kOctetStream = "application/octet-stream";

void addDelimitedFormats(OutputFormats& formats);
void addJsonFormats(OutputFormats& formats);
void addJsonColumnFormats(OutputFormats& formats);
void addArrowFormats(OutputFormats& formats);
void addNativeFormat(OutputFormats& formats);
void addRowBinaryFormats(OutputFormats& formats);
void addPrettyFormats(OutputFormats& formats);
void addVerticalFormat(OutputFormats& formats);

std::unique_ptr<FormatWriter> makeVerticalWriter(const Schema& schema, const FormatOptions& options);
}  // namespace stoa
