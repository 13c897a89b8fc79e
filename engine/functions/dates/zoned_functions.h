// Registers functions whose results can depend on the query's time zone.
#pragma once
#include "engine/functions/function_registry.h"

namespace stoa {
/// Gives the call the zone's name as a last argument, which the kernel ignores. Calls bound in different zones are then
/// different expressions, to pruning and to the condition cache.
void dependOnQueryZone(Call& call);

/// FunctionRegistry::add(), but a call whose types show that it may use the query's zone gets dependOnQueryZone().
FunctionEntry& addZoned(FunctionRegistry& registry, std::string_view name, std::string_view help, FunctionBinder bind);
}  // namespace stoa
