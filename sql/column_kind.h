// Where the values of a table's column come from.
#pragma once
#include <string_view>
#include "common/types/physical_type.h"

namespace stoa {
/// The numbers are stored.
enum class ColumnKind : UInt8 {
  Ordinary = 0,      ///< From an insert, or else from its DEFAULT.
  Materialized = 1,  ///< Computed by every insert, and stored.
  Alias = 2,         ///< Computed by every query that reads it.
  Ephemeral = 3,     ///< From an insert, for the expressions of other columns. Never stored.
};

/// The word that stands before a column's expression.
constexpr std::string_view keywordOf(ColumnKind kind) {
  constexpr std::string_view kKeywords[] = {"DEFAULT", "MATERIALIZED", "ALIAS", "EPHEMERAL"};
  return kKeywords[static_cast<size_t>(kind)];
}
}  // namespace stoa
