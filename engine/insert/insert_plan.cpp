#include "engine/insert/insert_plan.h"

#include <algorithm>
#include <cmath>
#include "common/text/escaping.h"
#include "engine/access/namespaces.h"
#include "engine/access/visible_catalog.h"
#include "engine/binder/binder.h"
#include "engine/catalog/catalog.h"
#include "engine/context/context.h"
#include "engine/context/context_shared_part.h"
#include "engine/functions/function.h"
#include "engine/import/input_source.h"
#include "engine/insert/async_insert.h"
#include "engine/insert/insert_planner.h"
#include "engine/merges/merge_scheduler.h"
#include "engine/views/view_query.h"
#include "sql/parser.h"

namespace stoa {
namespace {
/// The table that gets the rows of an insert into `named`. A materialized view lends no right in its target.
MergeTreePtr tableToFill(const TablePtr& named, const Context& context) {
  MergeTreePtr table = tableWithRows(named, context);
  requireRights(*context.user(), Rights::Insert, table->database());
  requireWritableRows(*context.user(), *table);
  return table;
}

size_t givenPosition(const Table& table, const std::string& name, const Context& context) {
  const size_t position = table.definition().requireColumn(name, ErrorCode::NO_SUCH_COLUMN_IN_TABLE);
  const ColumnKind kind = table.definition().columns[position].kind;
  if (kind == ColumnKind::Alias ||
      (kind == ColumnKind::Materialized && !context.settings()->insert_allow_materialized_columns)) {
    throw Error(kind == ColumnKind::Alias ? ErrorCode::NO_SUCH_COLUMN_IN_TABLE : ErrorCode::ILLEGAL_COLUMN,
                "Cannot insert into the {} column {} of table {}", keywordOf(kind), name, table.fullName());
  }
  return position;
}

/// In `table`, which holds the target's rows.
std::vector<size_t> findPositions(const InsertTarget& target, const Table& table, const Context& context) {
  std::vector<size_t> positions;
  for (const std::string& name : target.columns) {
    const size_t position = givenPosition(table, name, context);
    if (std::ranges::count(positions, position) > 0) {
      throw Error(ErrorCode::DUPLICATE_COLUMN, "The insert into {} names column {} twice", table.fullName(), name);
    }
    positions.push_back(position);
  }
  const std::vector<ColumnDescription>& columns = target.table->definition().columns;
  for (size_t position = 0; target.columns.empty() && position < columns.size(); ++position) {
    if (columns[position].kind != ColumnKind::Ordinary) continue;
    positions.push_back(&table == target.table.get() ? position
                                                     : givenPosition(table, columns[position].name, context));
  }
  return positions;
}

/// The value of an expression in VALUES. A number loses its fraction to an integer column, but never wraps around.
Value evaluateAs(const ast::Expr& expression, const DataType& type, const FunctionContext& context) {
  const ExpressionPtr value = bindConstant(expression, context);
  if (value->value.isNull()) return {};
  Value converted = evaluateConstant(makeCast(value, type.plain(), context));
  if (value->type.isNumber() && isInteger(type.physical()) && type.id() != TypeId::Bool && type.scale() == 0) {
    const Value whole = value->type.isFloat() ? Value(std::trunc(value->value.as<Float64>())) : value->value;
    if (converted != whole) {
      throw Error(ErrorCode::VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "it is outside the range of {}", type.plain().name());
    }
  }
  return converted;
}

/// What the format is to read for the columns at `given.positions`. Completes `given`. Where a NULL is to be an error,
/// the format reads a Nullable column, which the insert then fails to convert.
InputTarget inputFor(const TableDefinition& table, GivenColumns& given) {
  InputTarget wanted;
  for (const size_t position : given.positions) {
    const ColumnDescription& column = table.columns[position];
    const bool shows_nulls = !given.null_as_default && !column.type.isNested();
    if (!column.default_expression.empty() || shows_nulls) given.masked.push_back(given.types.size());
    given.types.push_back(shows_nulls ? column.type.withNullable() : column.type);
    wanted.columns.push_back({column.name, given.types.back()});
  }
  wanted.defaulted = given.masked;
  return wanted;
}

/// A tenant's tokens are its own: another's must neither swallow its insert nor be found out by it.
std::string deduplicationToken(const Context& context) {
  std::string token = context.settings()->insert_deduplication_token;
  if (token.empty()) return token;
  const UserPtr user = context.user();
  if (!user->confinement) return token;
  std::string scope(1, '\0');
  for (const std::string& name : user->confinement->namespaces) scope += quoteString(name) + ',';
  return scope + ':' + token;
}
}  // namespace

InsertPlan planInsertOfSelect(const InsertTarget& target, const ast::Select& select, const Context& context) {
  const MergeTreePtr table = tableToFill(target.table, context);
  InsertPlanner planner(context, 0);
  const Schema header = planner.addQuery(select);
  GivenColumns given{.positions = findPositions(target, *table, context),
                     .null_as_default = context.settings()->insert_null_as_default};
  if (header.size() != given.positions.size()) {
    throw Error(ErrorCode::NUMBER_OF_COLUMNS_DOESNT_MATCH,
                "The SELECT gives {} columns, but the insert into {} takes {}", header.size(), table->fullName(),
                given.positions.size());
  }
  for (const NamedType& column : header) given.types.push_back(column.type);
  planner.writeTo(target.table, given);
  return planner.finish();
}

InsertPlan planInsertOfData(const InsertTarget& target, const Context& context,
                            const std::function<InputRequest()>& take_data) {
  const MergeTreePtr table = tableToFill(target.table, context);
  GivenColumns given{.positions = findPositions(target, *table, context),
                     .null_as_default = context.settings()->format.input.null_as_default};
  InputTarget wanted = inputFor(table->definition(), given);
  InsertPlanner planner(context, maxBatchedBytes(context));
  planner.addInput();
  planner.writeTo(target.table, given);

  // Last, since a view's subquery can make the statement be prepared again.
  InsertPlan plan = planner.finish();
  InputRequest request = take_data();
  wanted.evaluate = std::move(request.target.evaluate);
  request.target = std::move(wanted);
  plan.pipelines[0].source = makeInputSource(std::move(request));
  return plan;
}

InsertPlan planPopulation(const TablePtr& view, const Context& context) {
  InsertPlanner planner(context, 0);
  planner.writeByName(view, planner.addQuery(*parseViewQuery(view->definition().view)));
  return planner.finish();
}

std::function<void()> commitInsert(const InsertPlan& plan, const Context& context) {
  return [&merges = context.shared().merges(), take = plan.take_parts, token = deduplicationToken(context)] {
    merges.insert(take(), token);
  };
}

std::function<void()> commitNewTable(TablePtr draft, Catalog::IfExists if_exists, const InsertPlan& plan,
                                     const Context& context) {
  requireOwner(*context.user(), draft->database());
  return [&context, draft = std::move(draft), if_exists, take = plan.take_parts] {
    const std::vector<NewParts> written = take ? take() : std::vector<NewParts>();
    context.catalog().addTable(draft, if_exists, written);
    for (const NewParts& added : written) context.shared().merges().review(*added.table);
  };
}

std::function<Value(std::string_view, const DataType&)> valueEvaluator(const FunctionContext& functions,
                                                                       const QueryParameters* parameters) {
  return [functions, parameters](std::string_view text, const DataType& type) {
    return evaluateAs(*parseExpression(text, {.parameters = parameters}), type, functions);
  };
}
}  // namespace stoa
