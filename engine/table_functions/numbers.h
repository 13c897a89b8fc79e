// The tables of one column that counts.
#pragma once
#include "engine/catalog/table_reader.h"

namespace stoa {
class Context;

/// Wraps around after the greatest UInt64. The default is as good as endless.
struct NumberSequence {
  UInt64 first = 0;
  UInt64 rows = UINT64_MAX;
  UInt64 step = 1;  ///< 0 makes a column of UInt8 zeros.
};

std::shared_ptr<TableReader> makeNumbersReader(std::string name, NumberSequence sequence,
                                               std::string column = "number");

// The table functions numbers(), generate_series() and zeros().
std::shared_ptr<TableReader> openNumbers(std::span<const ExpressionPtr> arguments, const Context& context);
std::shared_ptr<TableReader> openSeries(std::span<const ExpressionPtr> arguments, const Context& context);
std::shared_ptr<TableReader> openZeros(std::span<const ExpressionPtr> arguments, const Context& context);
}  // namespace stoa
