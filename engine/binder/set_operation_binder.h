// Binds UNION, INTERSECT and EXCEPT.
#pragma once
#include "engine/binder/query_scope.h"

namespace stoa {
struct Settings;

/// `select` has a set_operation.
BoundQuery bindSetOperation(const ast::Select& select, Plan& plan, const Surroundings& around);

/// As written, or else by union_default_mode and its kin.
bool keepsDuplicates(const ast::SetOperation& operation, const Settings& settings);

/// Puts a projection on `query` that gives its columns the types of `header`.
void convertColumns(BoundQuery& query, const Schema& header, Plan& plan, const FunctionContext& functions);
}  // namespace stoa
