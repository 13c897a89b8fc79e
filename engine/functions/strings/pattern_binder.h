// Binds the functions of a text and a pattern, which is compiled before it is used.
#pragma once
#include "engine/functions/function.h"

namespace stoa {
/// Compiles a pattern to a kernel whose first argument, the text, is flat.
using PatternCompiler = std::function<Kernel(std::string_view pattern)>;

/// A function of `count` strings, of which the second is a pattern. A constant pattern is compiled once, now; any other
/// once for each block and distinct value.
FunctionBinder patternBinder(size_t count, DataType result, PatternCompiler compile);
}  // namespace stoa
