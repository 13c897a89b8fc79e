// Collects the families of output formats.
#include "engine/formats/output/output_formats.h"

#include "common/suggest.h"
#include "common/text/ascii.h"
#include "common/text/escaping.h"
#include "engine/formats/output/format_writer.h"

namespace stoa {
namespace {
class NullWriter final : public FormatWriter {
 public:
  void writeRows(const Block& /*block*/, TextBuffer& /*out*/) override {}
};
}  // namespace

std::span<const OutputFormat> outputFormats() {
  static const OutputFormats all = [] {
    OutputFormats formats;
    addDelimitedFormats(formats);
    addJsonFormats(formats);
    addJsonColumnFormats(formats);
    addArrowFormats(formats);
    addNativeFormat(formats);
    addRowBinaryFormats(formats);
    addPrettyFormats(formats);
    addVerticalFormat(formats);
    formats.push_back(
        {"Null", kPlainText, [](const Schema&, const FormatOptions&) { return std::make_unique<NullWriter>(); }});
    return formats;
  }();
  return all;
}

const OutputFormat& findOutputFormat(std::string_view name) {
  for (const OutputFormat& format : outputFormats()) {
    if (equalsIgnoringCase(format.name, name)) return format;
  }
  std::vector<std::string> names;
  for (const OutputFormat& format : outputFormats()) names.push_back(format.name);
  throw Error(ErrorCode::UNKNOWN_FORMAT, "Stoa has no output format {}{}", quoteExcerpt(name),
              suggestNearest(name, names));
}
}  // namespace stoa
