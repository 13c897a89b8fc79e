// Arithmetic on arrays and tuples, element by element.
#pragma once
#include "engine/functions/function.h"

namespace stoa {
/// An arithmetic operator that also takes arrays and tuples, given the binder for its other operands.
FunctionBinder elementwiseToo(FunctionBinder scalar);
}  // namespace stoa
