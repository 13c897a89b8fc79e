// The types of a call tell whether it may use the query's time zone.
#include "engine/functions/dates/zoned_functions.h"

#include "common/time/time_zone.h"

namespace stoa {
namespace {
template <class Predicate>
bool anyPartOf(const DataType& type, Predicate matches) {
  const auto in_child = [&](const DataType& child) { return anyPartOf(child, matches); };
  return matches(type) || std::any_of(type.children().begin(), type.children().end(), in_child);
}

bool mayUseQueryZone(const Call& call, const DataType& result) {
  const auto lacks_zone = [](const DataType& type) { return type.id() == TypeId::DateTime && type.timeZone().empty(); };
  const auto is_date = [](const DataType& type) { return type.id() == TypeId::Date; };
  const auto is_number = [](const DataType& type) { return type.isNumber(); };
  if (anyPartOf(result, lacks_zone)) return true;
  if (anyPartOf(result, is_date) && anyPartOf(call.type(0), is_number)) return true;  // It may be a Unix time.
  const std::vector<DataType> types = call.types();
  return std::any_of(types.begin(), types.end(), [&](const DataType& type) { return anyPartOf(type, lacks_zone); });
}
}  // namespace

FunctionEntry& addZoned(FunctionRegistry& registry, std::string_view name, std::string_view help, FunctionBinder bind) {
  return registry.add(name, help, [bind = std::move(bind)](Call& call) {
    Binding binding = bind(call);
    const auto* bound = std::get_if<BoundFunction>(&binding);
    if (bound && mayUseQueryZone(call, bound->result)) {
      call.arguments().push_back(makeLiteral(Value(call.context().time_zone->name())));
    }
    return binding;
  });
}
}  // namespace stoa
