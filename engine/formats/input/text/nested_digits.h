// Finds the Decimals and times within the text of an array, tuple or map that its parser would round.
#pragma once
#include "common/types/data_type.h"

namespace stoa {
/// Whether the type is, or has within it, a Decimal or a DateTime64.
bool holdsExactDigits(const DataType& type);
/// `text` is a literal or JSON. What is malformed is left for the parser to refuse.
bool roundsAnElement(std::string_view text, const DataType& type);
}  // namespace stoa
