// The table of input formats.
#include "engine/formats/input/input_format.h"
#include "common/suggest.h"
#include "common/text/ascii.h"
#include "common/text/escaping.h"
#include "engine/formats/arrow/arrow_readers.h"
#include "engine/formats/binary/binary_formats.h"
#include "engine/formats/input/parquet/parquet_reader.h"
#include "engine/formats/input/text/text_formats.h"

namespace stoa {
namespace {
template <auto open, HeaderRows header>
std::unique_ptr<FormatReader> withHeader(std::shared_ptr<const InputFile> file) {
  return open(std::move(file), header);
}

const std::vector<InputFormat>& inputFormats() {
  using enum HeaderRows;
  static const std::vector<InputFormat> formats = {
      {{"CSV"}, {".csv"}, withHeader<openCsv, Detect>},
      {{"CSVWithNames"}, {}, withHeader<openCsv, Names>},
      {{"CSVWithNamesAndTypes"}, {}, withHeader<openCsv, NamesAndTypes>},
      {{"TabSeparated", "TSV"}, {".tsv", ".tab"}, withHeader<openTabSeparated, Detect>},
      {{"TabSeparatedWithNames", "TSVWithNames"}, {}, withHeader<openTabSeparated, Names>},
      {{"TabSeparatedWithNamesAndTypes", "TSVWithNamesAndTypes"}, {}, withHeader<openTabSeparated, NamesAndTypes>},
      {{"JSONEachRow", "JSONLines", "NDJSON", "JSONL"}, {".json", ".jsonl", ".ndjson"}, openJsonEachRow},
      {{"Values"}, {}, openValues},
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
  return formats;
}

bool endsWithAnyCase(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() && equalsIgnoringCase(text.substr(text.size() - suffix.size()), suffix);
}
}  // namespace

std::string InputFile::describe(std::string_view place) const {
  return fmt::format("Cannot read {}{}{}", name.empty() ? "the data" : "file " + quoteString(name),
                     place.empty() ? "" : " at ", place);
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

const InputFormat& inputFormatOfFile(std::string_view file_name) {
  std::string_view stem = file_name;
  for (const std::string_view compression : {".gz", ".gzip", ".zst", ".zstd"}) {
    if (endsWithAnyCase(stem, compression)) stem.remove_suffix(compression.size());
  }
  std::string known;
  for (const InputFormat& format : inputFormats()) {
    for (const std::string& extension : format.extensions) {
      if (endsWithAnyCase(stem, extension)) return format;
      known += " " + extension;
    }
  }
  throw Error(ErrorCode::CANNOT_DETECT_FORMAT,
              "Cannot tell the format of file {}: its name ends in none of{}, with or without .gz or .zst. "
              "Name the format (--format)",
              quoteString(file_name), known);
}
}  // namespace stoa
