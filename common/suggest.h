// "Did you mean" hints for unknown names.
#pragma once
#include <span>
#include <string>
#include <string_view>

namespace stoa {
/// ". Maybe you meant 'x'" for the candidate nearest to `name`, or nothing if none is near. Ends an error message.
std::string suggestNearest(std::string_view name, std::span<const std::string> candidates);
}  // namespace stoa
