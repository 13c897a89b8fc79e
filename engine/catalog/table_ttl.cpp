// Like the keys, a TTL is computed in the time zone that the table was created in.
#include "engine/catalog/table_ttl.h"

#include <ctime>
#include "common/time/time_zone.h"
#include "engine/binder/binder.h"
#include "engine/functions/function_context.h"
#include "sql/parser.h"

namespace stoa {
namespace {
/// The `start` of a TTL of the form `start + period`, where the period is a positive constant; otherwise null.
ExpressionPtr startOf(const Expression& ttl) {
  if (ttl.arguments.size() < 2 || !(ttl.name == "plus" || ttl.name.starts_with("add"))) return nullptr;
  const ExpressionPtr& start = ttl.arguments[0];
  const Expression& period = *ttl.arguments[1];
  return start->type.isDateOrTime() && period.isConstant() && Value(0) < period.value ? start : nullptr;
}
}  // namespace

ExpressionPtr bindExpired(const TableDefinition& definition) {
  const auto ttl = definition.extras.find(kTtlExtra);
  if (ttl == definition.extras.end()) return nullptr;
  const TimeZone& zone = TimeZone::byName(definition.time_zone);
  const FunctionContext context{
      .time_zone = &zone, .server_time_zone = &zone, .now = clampToDateTime(std::time(nullptr))};
  const ExpressionPtr written = bindExpression(*parseExpression(ttl->second), definition.schema(), context);
  if (!written->type.isDateOrTime() || written->type.isNullable()) {
    throw Error(ErrorCode::BAD_TTL_EXPRESSION, "A TTL must be a Date or DateTime, and {} is {}", ttl->second,
                written->type.name());
  }
  if (!written->deterministic || columnsOf(*written).empty()) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "A TTL must be computed from the row's columns alone, and {} is not",
                ttl->second);
  }
  const ExpressionPtr time = makeCast(written, TypeId::DateTime, context);
  const auto compare = [&](std::string_view function, UInt32 seconds) {
    return makeCall(function, {time, makeConstant(Value(seconds), TypeId::DateTime)}, context);
  };
  // A time of zero stands for never.
  ExpressionPtr expired = makeCall("and", {compare("lessOrEquals", context.now), compare("greater", 0)}, context);
  const ExpressionPtr start = startOf(*written);
  if (!start) return expired;
  // A sum beyond the end of its type wraps around into the past.
  return makeCall("and", {expired, makeCall("greaterOrEquals", {written, start}, context)}, context);
}
}  // namespace stoa
