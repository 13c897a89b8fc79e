// The input formats that are ClickHouse's own.
#pragma once
#include "engine/formats/input/input_format.h"

namespace stoa {
std::unique_ptr<FormatReader> openNative(std::shared_ptr<const InputFile> file);
Schema nativeSchema(const InputFile& file, std::unique_ptr<File> whole);

std::unique_ptr<FormatReader> openRowBinary(std::shared_ptr<const InputFile> file);
std::unique_ptr<FormatReader> openRowBinaryWithNames(std::shared_ptr<const InputFile> file);
std::unique_ptr<FormatReader> openRowBinaryWithTypes(std::shared_ptr<const InputFile> file);
/// Before each value stands a byte, which is 1 if the column's DEFAULT takes the value's place.
std::unique_ptr<FormatReader> openRowBinaryWithDefaults(std::shared_ptr<const InputFile> file);
Schema rowBinarySchema(const InputFile& file, std::unique_ptr<File> whole);

/// All of a file is one value.
std::unique_ptr<FormatReader> openRawBlob(std::shared_ptr<const InputFile> file);
Schema rawBlobSchema(const InputFile& file, std::unique_ptr<File> whole);
}  // namespace stoa
