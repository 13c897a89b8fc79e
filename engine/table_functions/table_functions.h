// Functions that stand in FROM, such as numbers(10).
#pragma once
#include "engine/catalog/table_reader.h"

namespace stoa {
class Context;

struct TableFunction {
  std::string_view name;
  std::string_view help;
  /// The arguments are constants.
  std::shared_ptr<TableReader> (*open)(std::span<const ExpressionPtr> arguments, const Context& context);
  bool case_insensitive = false;
};

std::span<const TableFunction> tableFunctions();

/// `arguments` are bound expressions that read no column. Throws if there is no such function or they do not fit.
std::shared_ptr<TableReader> openTableFunction(std::string_view name, std::span<const ExpressionPtr> arguments,
                                               const Context& context);
}  // namespace stoa
