// Like the keys, a TTL is computed in the time zone that the table was created in.
#include "engine/catalog/table_ttl.h"

#include <ctime>
#include "common/time/time_zone.h"
#include "engine/binder/binder.h"
#include "engine/catalog/lasting_times.h"
#include "engine/functions/function_context.h"
#include "sql/parser.h"

namespace stoa {
ExpressionPtr bindExpired(const TableDefinition& definition) {
  const auto ttl = definition.extras.find(kTtlExtra);
  if (ttl == definition.extras.end()) return nullptr;
  const TimeZone& zone = TimeZone::byName(definition.time_zone);
  const FunctionContext context{
      .time_zone = &zone, .server_time_zone = &zone, .now = clampToDateTime(std::time(nullptr))};
  const ast::ExprPtr parsed = parseExpression(ttl->second);
  const ExpressionPtr written = bindExpression(*parsed, definition.schema(), context);
  if (!written->type.isDateOrTime() || written->type.isNullable()) {
    throw Error(ErrorCode::BAD_TTL_EXPRESSION, "A TTL must be a Date or DateTime, and {} is {}", ttl->second,
                written->type.name());
  }
  if (!written->deterministic || columnsOf(*written).empty()) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "A TTL must be computed from the row's columns alone, and {} is not",
                ttl->second);
  }
  const ExpressionPtr time = makeCast(written, TypeId::DateTime, context);
  const auto is_due = [&](const ExpressionPtr& when) {
    return makeCall("lessOrEquals", {when, makeConstant(Value(context.now), TypeId::DateTime)}, context);
  };
  // A time of zero stands for never.
  const ExpressionPtr is_set = makeCall("greater", {time, makeConstant(Value(0U), TypeId::DateTime)}, context);
  // The lasting time is the true one, but only the plain one rules out parts by their minima and maxima.
  return makeCall("and", {is_due(bindLastingTime(parsed, definition.schema(), context)), is_due(time), is_set},
                  context);
}
}  // namespace stoa
