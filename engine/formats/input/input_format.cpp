// The table of input formats.
#include "engine/formats/input/input_format.h"
#include "common/suggest.h"
#include "common/text/ascii.h"
#include "common/text/escaping.h"
#include "engine/formats/arrow/arrow_readers.h"
#include "engine/formats/binary/binary_formats.h"
#include "engine/formats/input/parquet/parquet_reader.h"
#include "engine/formats/input/text/text_formats.h"
#include "engine/import/decompressor.h"

namespace stoa {
namespace {
std::vector<InputFormat> binaryFormats() {
  return {
      {.names = {"Native"}, .extensions = {".native"}, .open = openNative, .schema = nativeSchema},
      {{"RowBinary"}, {}, openRowBinary},
      {{"RowBinaryWithNames"}, {}, openRowBinaryWithNames},
      {.names = {"RowBinaryWithNamesAndTypes"}, .open = openRowBinaryWithTypes, .schema = rowBinarySchema},
      {{"RowBinaryWithDefaults"}, {}, openRowBinaryWithDefaults},
      {.names = {"RawBLOB"}, .open = openRawBlob, .schema = rawBlobSchema},
      {{"Parquet"}, {".parquet"}, openParquet, /*reads_in_morsels=*/true, isParquet, parquetSchema},
      {{"Arrow"}, {".arrow", ".feather"}, openArrow, /*reads_in_morsels=*/true, isArrow, arrowSchema},
      {{"ArrowStream"}, {".arrows"}, openArrowStream, /*reads_in_morsels=*/false, isArrowStream, arrowStreamSchema},
  };
}

bool endsWithAnyCase(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() && equalsIgnoringCase(text.substr(text.size() - suffix.size()), suffix);
}
}  // namespace

std::string InputFile::describe(std::string_view place) const {
  return fmt::format("Cannot read {}{}{}", name.empty() ? "the data" : "file " + quoteString(name),
                     place.empty() ? "" : " at ", place);
}

const std::vector<InputFormat>& inputFormats() {
  static const std::vector<InputFormat> formats = [] {
    std::vector<InputFormat> all = textInputFormats();
    for (InputFormat& format : binaryFormats()) all.push_back(std::move(format));
    return all;
  }();
  return formats;
}

const InputFormat& inputFormatNamed(std::string_view name) {
  std::vector<std::string> known;
  for (const InputFormat& format : inputFormats()) {
    for (const std::string& candidate : format.names) {
      if (equalsIgnoringCase(name, candidate)) return format;
      known.push_back(candidate);
    }
  }
  throw Error(ErrorCode::UNKNOWN_FORMAT, "Unknown or unsupported input format {}{}", quoteExcerpt(name),
              suggestNearest(name, known));
}

const InputFormat* inputFormatOfExtension(std::string_view file_name) {
  if (!compressionOfExtension(file_name).empty()) file_name = file_name.substr(0, file_name.rfind('.'));
  for (const InputFormat& format : inputFormats()) {
    for (const std::string& extension : format.extensions) {
      if (endsWithAnyCase(file_name, extension)) return &format;
    }
  }
  return nullptr;
}
}  // namespace stoa
