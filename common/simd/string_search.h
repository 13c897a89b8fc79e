// Substring search with the widest instructions that the CPU has.
#pragma once
#include <span>
#include <string_view>
#include "common/types/physical_type.h"

namespace stoa {
/// Tests two of the needle's rarer bytes at many positions at once, and compares the whole needle only where both
/// match. Reads nothing outside the texts. Cheap to make, and keeps a view of the needle.
struct SubstringSearch {
  /// `any_case` applies to ASCII letters.
  explicit SubstringSearch(std::string_view needle, bool any_case = false);

  /// As std::string_view::find.
  size_t find(std::string_view text) const;
  /// Writes 1 for each text that holds the needle, and 0 for the others. Texts that follow each other in memory, as a
  /// stored dictionary's do, are searched as one.
  void markContaining(std::span<const std::string_view> texts, UInt8* marks) const;

  std::string_view needle;
  bool any_case;
  size_t probes[2] = {};  ///< Where in the needle the two bytes are.
};
}  // namespace stoa
