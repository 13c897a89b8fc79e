// Finds damage in a part by reading all of it.
#pragma once
#include "storage/part/part_reader.h"

namespace stoa {
/// Verifies every page and decodes every column, from the file and not from any cache. Throws what a query that met
/// the damage would. The part should have `rows` rows, and columns with ids below `column_id_end`.
void checkPart(const std::shared_ptr<const PartFile>& file, UInt64 rows, UInt32 column_id_end);
}  // namespace stoa
