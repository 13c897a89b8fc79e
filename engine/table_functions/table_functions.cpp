// The list of table functions.
#include "engine/table_functions/table_functions.h"
#include "common/suggest.h"
#include "common/text/ascii.h"
#include "engine/access/visible_catalog.h"
#include "engine/context/context.h"
#include "engine/functions/function.h"
#include "engine/scan/merge_reader.h"
#include "engine/table_functions/file.h"
#include "engine/table_functions/numbers.h"
#include "engine/table_functions/values.h"

namespace stoa {
namespace {
std::shared_ptr<TableReader> openFileAsAdmin(std::span<const ExpressionPtr> arguments, const Context& context) {
  requireAdmin(*context.user(), "the table function file");
  return openFile(arguments, context);
}

constexpr TableFunction kTableFunctions[] = {
    {"file", "file(path[, format[, structure[, compression]]]): the rows of the files that a path or glob names.",
     openFileAsAdmin},
    {"generate_series", "generate_series(first, last[, step]): UInt64s up or down to `last`, inclusive.", openSeries},
    {"generateSeries", "The same as generate_series.", openSeries},
    {"merge", "merge([database,] pattern): the tables whose names match, read as one.", openMerge},
    {"numbers", "numbers([first,] length[, step]): UInt64s counted from `first`, or from 0.", openNumbers},
    {"numbers_mt", "The same as numbers, which is parallel too.", openNumbers},
    {"values", "values(['name Type, ...',] row, ...): the rows given, each a tuple or a single value.", openValues,
     true},
    {"zeros", "zeros([length]): a UInt8 column of zeros.", openZeros},
    {"zeros_mt", "The same as zeros, which is parallel too.", openZeros},
};

const TableFunction& findTableFunction(std::string_view name) {
  std::vector<std::string> names;
  for (const TableFunction& function : kTableFunctions) {
    if (function.case_insensitive ? equalsIgnoringCase(name, function.name) : name == function.name) return function;
    names.emplace_back(function.name);
  }
  throw Error(ErrorCode::UNKNOWN_FUNCTION, "Unknown table function {}{}", name, suggestNearest(name, names));
}
}  // namespace

std::span<const TableFunction> tableFunctions() { return kTableFunctions; }

std::shared_ptr<TableReader> openTableFunction(std::string_view name, std::span<const ExpressionPtr> arguments,
                                               const Context& context) {
  const TableFunction& function = findTableFunction(name);
  std::vector<ExpressionPtr> constants;
  for (const ExpressionPtr& argument : arguments) {
    constants.push_back(argument->isConstant() ? argument : makeConstant(evaluateConstant(argument), argument->type));
  }
  return function.open(constants, context);
}
}  // namespace stoa
