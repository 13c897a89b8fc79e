// Checks a column's CODEC. It is only kept: the part writer chooses encodings itself.
#pragma once
#include "engine/catalog/table_definition.h"

namespace stoa {
/// The column's codecs as ClickHouse prints them, with the arguments that were left out. Empty if it has none.
std::string checkedCodecs(const ColumnDescription& column);
}  // namespace stoa
