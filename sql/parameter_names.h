// How query parameters appear outside the parser.
#pragma once
#include <string_view>

namespace stoa {
/// `param_x`, in a URL or after SET, gives the parameter x its value.
constexpr std::string_view kParameterPrefix = "param_";

/// The operator that a view's `{name:Type}` is parsed as while it has no value. Its operands are the two strings.
constexpr std::string_view kOpenParameter = "{}";
}  // namespace stoa
