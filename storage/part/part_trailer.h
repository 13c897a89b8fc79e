// The fixed-size end of a part file, which says where the footer is.
#pragma once
#include <array>
#include "storage/part/pages.h"

namespace stoa {
struct [[gnu::packed]] PartTrailer {
  static constexpr std::array<char, 7> kMagic = {'S', 'T', 'O', 'A', 'P', 'R', 'T'};

  UInt64 footer_offset = 0;  ///< The footer is the file's last segment.
  UInt64 footer_bytes = 0;
  UInt8 version = kPartFormatVersion;
  std::array<char, 7> magic = kMagic;
};
}  // namespace stoa
