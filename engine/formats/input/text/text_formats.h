// Opens a file in each of the text formats.
#pragma once
#include "engine/formats/input/input_format.h"

namespace stoa {
/// What precedes the rows of a delimited file.
enum class HeaderRows : UInt8 { None, Detect, Names, NamesAndTypes };

std::unique_ptr<FormatReader> openCsv(std::shared_ptr<const InputFile> file, HeaderRows header);
std::unique_ptr<FormatReader> openTabSeparated(std::shared_ptr<const InputFile> file, HeaderRows header);
std::unique_ptr<FormatReader> openJsonEachRow(std::shared_ptr<const InputFile> file);
std::unique_ptr<FormatReader> openValues(std::shared_ptr<const InputFile> file);
}  // namespace stoa
