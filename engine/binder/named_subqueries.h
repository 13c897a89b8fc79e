// Binds the subqueries that WITH names, recursive ones included.
#pragma once
#include "engine/binder/query_scope.h"

namespace stoa {
/// Nothing if `with` sees no subquery of this name. `around` are the surroundings of the SELECT that reads it.
std::optional<BoundQuery> bindNamedSubquery(std::string_view name, const WithScope& with, Plan& plan,
                                            const Surroundings& around);
}  // namespace stoa
