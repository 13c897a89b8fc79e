// Where a SELECT stands within its statement, and what binding it gives.
#pragma once
#include "engine/binder/bind_limits.h"
#include "engine/plan/plan.h"
#include "sql/ast.h"

namespace stoa {
class Context;
class Table;
class OuterQuery;

/// The WITH clauses that a query can see, innermost first.
struct WithScope {
  /// What a recursive subquery's name means within its own step.
  struct Recursive {
    std::shared_ptr<const TableReader> table;
    bool& is_read;
  };

  const ast::Select& select;
  /// A named subquery sees only those before it, so its own name still means the table.
  size_t visible_subqueries;
  const WithScope* outer;
  const Recursive* recursive = nullptr;
};

/// While a materialized view's query is bound: the name that stands for an insert's rows.
struct InsertedTable {
  ast::TableName name;
  std::shared_ptr<const Table> table;
  std::shared_ptr<const TableReader> rows;
};

/// What all the SELECTs of a statement share.
struct StatementState {
  const Context& context;
  BindLimits limits;
  size_t subqueries_met = 0;
  InsertedTable inserted;
};

struct Surroundings {
  StatementState& statement;
  const Context& context;
  const WithScope* with = nullptr;
  OuterQuery* outer_source = nullptr;  ///< Of the nearest subquery that stands in an expression.
  size_t depth = 0;

  /// Those of a subquery.
  Surroundings inner(const WithScope* scope, OuterQuery* outer) const {
    return {statement, context, scope, outer, depth + 1};
  }
};

struct BoundQuery {
  PlanNode node;
  Schema header;
  std::vector<ExpressionPtr> constants;  ///< For each column, null unless it is one.
};

BoundQuery bindQuery(const ast::Select& select, Plan& plan, const Surroundings& around);
/// As in binder.h, for one of several queries of a statement.
Plan bindSelect(const ast::Select& select, const Surroundings& around);
}  // namespace stoa
