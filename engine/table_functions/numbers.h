// The table of one UInt64 column, `number`, that counts.
#pragma once
#include "engine/catalog/table_reader.h"

namespace stoa {
class Context;

/// Wraps around after the greatest UInt64. The default is as good as endless.
struct NumberSequence {
  UInt64 first = 0;
  UInt64 rows = UINT64_MAX;
  UInt64 step = 1;
};

std::shared_ptr<TableReader> makeNumbersReader(std::string name, NumberSequence sequence);

/// The table function numbers().
std::shared_ptr<TableReader> openNumbers(std::span<const ExpressionPtr> arguments, const Context& context);
}  // namespace stoa
