// The Parquet input format.
#pragma once
#include "engine/formats/input/input_format.h"

namespace stoa {
/// Each row group is a morsel. A file's index is at its end, so a stream is spooled whole unless it comes footer first.
std::unique_ptr<FormatReader> openParquet(std::shared_ptr<const InputFile> file);
Schema parquetSchema(const InputFile& file, std::unique_ptr<File> whole);
bool isParquet(std::string_view first_bytes);
}  // namespace stoa
