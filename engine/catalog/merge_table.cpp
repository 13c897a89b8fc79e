// The Merge engine: a table that holds no rows, and reads those of the tables whose names match a pattern.
#include "engine/catalog/merge_table.h"
#include <re2/re2.h>
#include "common/text/escaping.h"
#include "engine/access/authors.h"
#include "engine/access/visible_catalog.h"
#include "engine/binder/binder.h"
#include "engine/context/context.h"
#include "engine/scan/merge_reader.h"
#include "sql/statement.h"

namespace stoa {
namespace {
constexpr const char* kDatabaseExtra = "merge_database";
constexpr const char* kPatternExtra = "merge_pattern";
}  // namespace

TablePattern TablePattern::fromArguments(std::span<const ExpressionPtr> arguments, const FunctionContext& context) {
  if (arguments.empty() || arguments.size() > 2) {
    throw Error(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Merge takes a database and a pattern for table names");
  }
  for (const ExpressionPtr& argument : arguments) {
    if (argument->value.kind() != Value::Kind::String)
      throw Error(ErrorCode::BAD_ARGUMENTS, "Merge's arguments must be strings");
  }
  TablePattern pattern{arguments.size() == 2 ? arguments[0]->value.string() : "", arguments.back()->value.string()};
  if (pattern.database.empty()) pattern.database = context.current_database;
  if (pattern.database == "system")
    throw Error(ErrorCode::NOT_IMPLEMENTED, "Merge over system tables is not implemented");
  if (const RE2 compiled(pattern.expression, RE2::Quiet); !compiled.ok()) {
    throw Error(ErrorCode::CANNOT_COMPILE_REGEXP, "Merge's pattern is no regular expression: {}", compiled.error());
  }
  return pattern;
}

TablePattern TablePattern::of(const TableDefinition& definition) {
  if (!definition.extras.contains(kDatabaseExtra) || !definition.extras.contains(kPatternExtra)) {
    throw Error(ErrorCode::CORRUPTED_DATA, "The definition of a Merge table lacks its pattern");
  }
  return {definition.extras.at(kDatabaseExtra), definition.extras.at(kPatternExtra)};
}

std::vector<TablePtr> TablePattern::findTables(const Context& context, const Table* reader) const {
  requireVisibleDatabase(context, database);
  const RE2 compiled(expression, RE2::Quiet);
  std::vector<TablePtr> tables = visibleTables(context);
  std::erase_if(tables, [&](const TablePtr& table) {
    const bool is_reader = reader != nullptr && table->stored() == reader->stored();
    return is_reader || table->database() != database || !RE2::PartialMatch(table->name(), compiled);
  });
  return tables;
}

std::shared_ptr<TableReader> MergeTable::read(const Context& context, bool final) const {
  const std::shared_ptr<Context> behind = contextBehind(*this, context);
  const Context& inside = behind ? *behind : context;
  return makeMergeReader(fullName(), definition().schema(), TablePattern::of(definition()).findTables(inside, this),
                         inside, final);
}

std::vector<std::string> MergeTable::engineArguments() const {
  const TablePattern pattern = TablePattern::of(definition());
  return {quoteString(pattern.database), quoteString(pattern.expression)};
}

void defineMerge(TableDefinition& definition, const ast::CreateTable& statement, const FunctionContext& context) {
  if (statement.as_select) throw Error(ErrorCode::BAD_ARGUMENTS, "A Merge table holds no rows, so it takes no SELECT");
  std::vector<ExpressionPtr> arguments;
  for (const ast::ExprPtr& argument : statement.engine_arguments) {
    arguments.push_back(argument->isBareName() ? makeLiteral(Value(argument->name)) : bindConstant(*argument, context));
  }
  const TablePattern pattern =
      statement.engine.empty() ? TablePattern::of(definition) : TablePattern::fromArguments(arguments, context);
  definition.engine_arguments.clear();
  definition.extras = {{kDatabaseExtra, pattern.database}, {kPatternExtra, pattern.expression}};
}
}  // namespace stoa
