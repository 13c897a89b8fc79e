// The text formats. Each is a grammar and a kind of header.
#pragma once
#include "engine/formats/input/input_format.h"

namespace stoa {
/// What precedes the rows of a file whose fields are told by their position.
enum class HeaderRows : UInt8 { None, Detect, Names, NamesAndTypes };

using OpenText = std::unique_ptr<FormatReader>(std::shared_ptr<const InputFile> file, HeaderRows header);
OpenText openCsv;
OpenText openTabSeparated;
OpenText openTabSeparatedRaw;
OpenText openJsonEachRow;
OpenText openJsonCompactEachRow;
OpenText openJsonDocument;
OpenText openJsonAsString;
OpenText openLineAsString;
OpenText openValues;

struct TextFormat {
  std::vector<std::string> names;
  std::vector<std::string> extensions;
  OpenText* grammar;
  HeaderRows header = HeaderRows::None;

  bool isDelimited() const {
    return grammar == openCsv || grammar == openTabSeparated || grammar == openTabSeparatedRaw;
  }
  bool hasJsonFields() const {
    return grammar == openJsonEachRow || grammar == openJsonCompactEachRow || grammar == openJsonDocument;
  }
};

/// As entries of the registry.
std::vector<InputFormat> textInputFormats();
/// Null for a binary format.
const TextFormat* asTextFormat(const InputFormat& format);
}  // namespace stoa
