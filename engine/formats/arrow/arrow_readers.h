// The Arrow and ArrowStream input formats.
#pragma once
#include "engine/formats/input/input_format.h"

namespace stoa {
/// Each record batch is a morsel. A file's index is at its end, so one that arrives as a stream is spooled first.
std::unique_ptr<FormatReader> openArrow(std::shared_ptr<const InputFile> file);
Schema arrowSchema(const InputFile& file, std::unique_ptr<File> whole);
inline bool isArrow(std::string_view first_bytes) { return first_bytes.starts_with(std::string_view("ARROW1\0\0", 8)); }

std::unique_ptr<FormatReader> openArrowStream(std::shared_ptr<const InputFile> file);
Schema arrowStreamSchema(const InputFile& file, std::unique_ptr<File> whole);
inline bool isArrowStream(std::string_view first_bytes) { return first_bytes.starts_with("\xFF\xFF\xFF\xFF"); }
}  // namespace stoa
