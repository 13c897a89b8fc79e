// SipHash-2-4 with a key of zeros.
#pragma once
#include <string_view>
#include "common/types/physical_type.h"

namespace stoa {
UInt64 sipHash64(std::string_view bytes);
/// ClickHouse's form, which is older than the standard's: the two halves of sipHash64 before they are folded.
UInt128 sipHash128(std::string_view bytes);
UInt128 sipHash128Reference(std::string_view bytes);
}  // namespace stoa
