// The functions that exist only over a window.
#pragma once
#include <functional>
#include <string_view>
#include "engine/functions/function.h"
#include "engine/operators/windows/frames.h"

namespace stoa {
class AggregateRegistry;

struct BoundWindowFunction {
  DataType result;
  /// A result for each row. The arguments are flat.
  std::function<Vector(const WindowRows& rows, const WindowFrame& frame, Vectors arguments)> compute;
};

struct WindowFunction {
  std::string_view name;
  std::string_view help;
  /// May convert and add arguments.
  BoundWindowFunction (*bind)(Call& call);
  /// It looks at the whole partition, so a narrower frame would mislead.
  bool refuses_frame = false;
  bool needs_order = false;
  bool any_case = true;
  std::string_view alias;
};

/// By any of its spellings; null if there is none.
const WindowFunction* findWindowFunction(std::string_view name);

/// Lists them among the aggregate functions, as ClickHouse does. Bound as those, they ask for a window.
void registerWindowFunctions(AggregateRegistry& registry);
}  // namespace stoa
