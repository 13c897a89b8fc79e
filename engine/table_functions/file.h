// The table function file().
#pragma once
#include "engine/catalog/table_reader.h"

namespace stoa {
class Context;

std::shared_ptr<TableReader> openFile(std::span<const ExpressionPtr> arguments, const Context& context);
}  // namespace stoa
