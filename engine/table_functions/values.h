// The table function values(), whose rows are its arguments.
#pragma once
#include "engine/catalog/table_reader.h"

namespace stoa {
class Context;

std::shared_ptr<TableReader> openValues(std::span<const ExpressionPtr> arguments, const Context& context);
}  // namespace stoa
