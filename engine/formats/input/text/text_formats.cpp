// The table of text formats.
#include "engine/formats/input/text/text_formats.h"
#include <algorithm>

namespace stoa {
namespace {
const std::vector<TextFormat>& textFormats() {
  using enum HeaderRows;
  static const std::vector<TextFormat> formats = {
      {{"CSV"}, {".csv"}, openCsv, Detect},
      {{"CSVWithNames"}, {}, openCsv, Names},
      {{"CSVWithNamesAndTypes"}, {}, openCsv, NamesAndTypes},
      {{"TabSeparated", "TSV"}, {".tsv", ".tab"}, openTabSeparated, Detect},
      {{"TabSeparatedWithNames", "TSVWithNames"}, {}, openTabSeparated, Names},
      {{"TabSeparatedWithNamesAndTypes", "TSVWithNamesAndTypes"}, {}, openTabSeparated, NamesAndTypes},
      {{"TabSeparatedRaw", "TSVRaw"}, {}, openTabSeparatedRaw, Detect},
      {{"TabSeparatedRawWithNames", "TSVRawWithNames"}, {}, openTabSeparatedRaw, Names},
      {{"TabSeparatedRawWithNamesAndTypes", "TSVRawWithNamesAndTypes"}, {}, openTabSeparatedRaw, NamesAndTypes},
      {{"JSONEachRow", "JSONLines", "NDJSON", "JSONL"}, {".json", ".jsonl", ".ndjson"}, openJsonEachRow},
      {{"JSONCompactEachRow"}, {}, openJsonCompactEachRow},
      {{"JSONCompactEachRowWithNames"}, {}, openJsonCompactEachRow, Names},
      {{"JSONCompactEachRowWithNamesAndTypes"}, {}, openJsonCompactEachRow, NamesAndTypes},
      {{"JSON", "JSONCompact"}, {}, openJsonDocument},
      {{"JSONAsString"}, {}, openJsonAsString},
      {{"LineAsString"}, {}, openLineAsString},
      {{"Values"}, {}, openValues},
  };
  return formats;
}
}  // namespace

std::vector<InputFormat> textInputFormats() {
  std::vector<InputFormat> formats;
  for (const TextFormat& text : textFormats()) {
    formats.push_back({text.names, text.extensions, [&text](std::shared_ptr<const InputFile> file) {
                         return text.grammar(std::move(file), text.header);
                       }});
  }
  return formats;
}

const TextFormat* asTextFormat(const InputFormat& format) {
  const auto found = std::ranges::find(textFormats(), format.names, &TextFormat::names);
  return found == textFormats().end() ? nullptr : &*found;
}
}  // namespace stoa
