// The SQL functions that show the program's insides: addressToSymbol, demangle and flameGraph.
#pragma once
#include <string_view>

namespace stoa {
class AggregateRegistry;

/// Whether a call of this name needs the setting allow_introspection_functions.
bool isIntrospectionFunction(std::string_view name);

void registerFlameGraph(AggregateRegistry& registry);
}  // namespace stoa
