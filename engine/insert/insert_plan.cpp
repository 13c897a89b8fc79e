#include "engine/insert/insert_plan.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include "common/suggest.h"
#include "engine/binder/binder.h"
#include "engine/catalog/catalog.h"
#include "engine/context/context.h"
#include "engine/functions/function.h"
#include "engine/import/input_source.h"
#include "engine/insert/async_insert.h"
#include "engine/insert/column_filler.h"
#include "engine/insert/insert_sink.h"
#include "engine/plan/planner.h"
#include "engine/statements/statement_registry.h"
#include "sql/parser.h"

namespace stoa {
namespace {
std::vector<size_t> findPositions(const InsertTarget& target) {
  const MergeTreeLayout& layout = target.table->layout();
  std::vector<size_t> positions;
  if (target.columns.empty()) {
    positions.resize(layout.schema.size());
    std::iota(positions.begin(), positions.end(), 0);
    return positions;
  }
  std::vector<std::string> names;
  for (const NamedType& column : layout.schema) names.push_back(column.name);
  for (const std::string& name : target.columns) {
    const size_t position = std::find(names.begin(), names.end(), name) - names.begin();
    if (position == names.size()) {
      throw Error(ErrorCode::NO_SUCH_COLUMN_IN_TABLE, "Table {} has no column {}{}", layout.name, name,
                  suggestNearest(name, names));
    }
    if (std::find(positions.begin(), positions.end(), position) != positions.end()) {
      throw Error(ErrorCode::DUPLICATE_COLUMN, "The insert into {} names column {} twice", layout.name, name);
    }
    positions.push_back(position);
  }
  return positions;
}

void checkPartCount(const MergeTreeTable& table) {
  const UInt64 limit = table.settings().max_parts_in_total;
  if (limit == 0 || table.parts().size() < limit) return;
  throw Error(ErrorCode::TOO_MANY_PARTS,
              "Table {} has {} parts (limit {}). Insert in larger batches, use a coarser partition key, or raise the "
              "table's max_parts_in_total",
              table.fullName(), table.parts().size(), limit);
}

/// The value of an expression in VALUES. A number loses its fraction to an integer column, but never wraps around.
Value evaluateAs(std::string_view text, const DataType& type, const FunctionContext& context) {
  const ExpressionPtr value = bindConstant(*parseExpression(text), context);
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

/// Ends the last pipeline in the table.
InsertPlan finishPlan(std::vector<Pipeline> pipelines, const InsertTarget& target, const GivenColumns& given,
                      const Context& context, size_t max_batched_bytes) {
  checkPartCount(*target.table);
  const auto settings = context.settings();
  Pipeline& last = pipelines.back();
  if (settings->max_insert_threads != 0)
    last.max_lanes = std::min<size_t>(last.max_lanes, settings->max_insert_threads);
  last.transforms.push_back(makeColumnFiller(target.table->definition(), given, context.functionContext()));
  auto sink = std::make_shared<InsertSink>(
      target.table, InsertOptions{.lanes = last.max_lanes,
                                  .max_partitions_per_run = settings->max_partitions_per_insert_block,
                                  .max_held_bytes = max_batched_bytes});
  last.sink = sink;
  InsertPlan plan{std::move(pipelines), [sink] { return sink->takeParts(); }};
  if (max_batched_bytes > 0) finishInBatch(plan, sink, target.table, context);
  return plan;
}
}  // namespace

InsertPlan planInsertOfSelect(const InsertTarget& target, const Plan& select, const Context& context) {
  GivenColumns given{.positions = findPositions(target)};
  if (select.header.size() != given.positions.size()) {
    throw Error(ErrorCode::NUMBER_OF_COLUMNS_DOESNT_MATCH,
                "The SELECT gives {} columns, but the insert into {} takes {}", select.header.size(),
                target.table->fullName(), given.positions.size());
  }
  for (const NamedType& column : select.header) given.types.push_back(column.type);
  return finishPlan(buildPipelines(select, context), target, given, context, 0);
}

InsertPlan planInsertOfData(const InsertTarget& target, const std::string& format, StatementInput& input) {
  const Context& context = input.context;
  GivenColumns given{.positions = findPositions(target)};
  InputTarget wanted;
  for (const size_t position : given.positions) {
    const ColumnDescription& column = target.table->definition().columns[position];
    if (!column.default_expression.empty()) given.masked.push_back(given.types.size());
    given.types.push_back(column.type);
    wanted.columns.push_back({column.name, column.type});
  }
  wanted.defaulted = given.masked;
  wanted.evaluate = [functions = context.functionContext()](std::string_view text, const DataType& type) {
    return evaluateAs(text, type, functions);
  };

  std::vector<Pipeline> pipelines(1);
  pipelines[0].max_lanes = context.maxThreads();
  pipelines[0].source = makeInputSource({.format = format,
                                         .options = context.formatOptions(),
                                         .target = std::move(wanted),
                                         .inline_data = std::move(input.inline_data),
                                         .chunks = input.data,
                                         .spool_directory = context.catalog().temporaryDirectory()});
  return finishPlan(std::move(pipelines), target, given, context, maxBatchedBytes(context));
}
}  // namespace stoa
