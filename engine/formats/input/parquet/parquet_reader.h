// The Parquet input format.
#pragma once
#include "engine/formats/input/input_format.h"

namespace stoa {
/// Each row group is a morsel. A file that arrives as a stream is spooled first, since its index is at its end.
std::unique_ptr<FormatReader> openParquet(std::shared_ptr<const InputFile> file);
}  // namespace stoa
