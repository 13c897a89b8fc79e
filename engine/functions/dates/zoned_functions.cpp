// The types of a call tell whether it may use the query's time zone.
#include "engine/functions/dates/zoned_functions.h"

#include "engine/functions/dates/time_argument.h"

namespace stoa {
namespace {
template <class Predicate>
bool anyPartOf(const DataType& type, Predicate matches) {
  const auto in_child = [&](const DataType& child) { return anyPartOf(child, matches); };
  return matches(type) || std::any_of(type.children().begin(), type.children().end(), in_child);
}

bool mayUseQueryZone(const Call& call, const DataType& result) {
  const auto lacks_zone = [](const DataType& type) { return type.isTime() && type.timeZone().empty(); };
  const auto is_date = [](const DataType& type) { return type.isDate(); };
  const auto is_number = [](const DataType& type) { return type.isNumber() || type.isDecimal(); };
  if (anyPartOf(result, lacks_zone)) return true;
  if (anyPartOf(result, is_date) && call.size() > 0 && anyPartOf(call.type(0), is_number))
    return true;  // It may be a Unix time.
  const std::vector<DataType> types = call.types();
  return std::any_of(types.begin(), types.end(), [&](const DataType& type) { return anyPartOf(type, lacks_zone); });
}
}  // namespace

void dependOnQueryZone(Call& call) {
  const auto is_stored = [&](const ExpressionPtr& argument) {
    return staysInServerZone(argument->type, call.context());
  };
  const bool reads_stored = std::ranges::any_of(call.arguments(), is_stored);
  call.arguments().push_back(makeLiteral(Value(call.context().time_zone->name())));
  if (reads_stored) call.arguments().push_back(makeLiteral(Value(call.context().server_time_zone->name())));
}

FunctionEntry& addZoned(FunctionRegistry& registry, std::string_view name, std::string_view help, FunctionBinder bind) {
  return registry.add(name, help, [bind = std::move(bind)](Call& call) {
    Binding binding = bind(call);
    const auto* bound = std::get_if<BoundFunction>(&binding);
    if (bound && mayUseQueryZone(call, bound->result)) dependOnQueryZone(call);
    return binding;
  });
}
}  // namespace stoa
