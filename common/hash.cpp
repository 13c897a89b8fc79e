#include "common/hash.h"
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace stoa {
UInt64 hashBytes(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }
}  // namespace stoa
