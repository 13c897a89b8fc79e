// Binds a view where a query reads it.
#pragma once
#include "engine/binder/query_scope.h"
#include "sql/parser.h"

namespace stoa {
/// A view's query, or a read of the table after a materialized view's TO, as the columns that the view was given.
BoundQuery bindView(const Table& view, bool final, Plan& plan, const Surroundings& around,
                    const QueryParameters& parameters = {});
}  // namespace stoa
