#include "engine/binder/view_binder.h"

#include <algorithm>
#include <utility>
#include "engine/access/authors.h"
#include "engine/context/context.h"
#include "engine/plan/projection.h"
#include "engine/views/view_query.h"

namespace stoa {
namespace {
ast::SelectPtr queryOf(const TableDefinition& view, bool final, const QueryParameters& parameters) {
  if (!view.view.isMaterialized()) return parseViewQuery(view.view, parameters);
  ast::Select select{.from = ast::TableSource{.name = view.view.target, .final = final}};
  for (const ColumnDescription& column : view.columns) select.columns.push_back(ast::makeIdentifier(column.name));
  return std::make_shared<const ast::Select>(std::move(select));
}
}  // namespace

BoundQuery bindView(const Table& view, bool final, Plan& plan, const Surroundings& around,
                    const QueryParameters& parameters) {
  // The query sees nothing of the one that reads it: no WITH, no outer column, and no insert's rows.
  InsertedTable inserted = std::exchange(around.statement.inserted, {});
  const std::shared_ptr<Context> behind = contextBehind(view, around.context);
  const Surroundings inside{around.statement, behind ? *behind : around.context, nullptr, nullptr, around.depth + 1};
  BoundQuery inner = bindQuery(*queryOf(view.definition(), final, parameters), plan, inside);
  around.statement.inserted = std::move(inserted);
  if (view.definition().columns.empty()) return inner;

  const std::vector<ColumnId> ids = inner.node.outputs();
  BoundQuery bound{std::move(inner.node), view.definition().schema()};
  Projection projection(plan);
  for (NamedType& column : bound.header) {
    const size_t position = std::ranges::find(inner.header, column.name, &NamedType::name) - inner.header.begin();
    if (position == ids.size()) {
      throw Error(ErrorCode::UNKNOWN_IDENTIFIER, "The query of view {} no longer gives its column {}", view.fullName(),
                  column.name);
    }
    const ExpressionPtr value = makeCast(makeColumn(ids[position], column.name, inner.header[position].type),
                                         column.type, around.context.functionContext());
    column.type = value->type;
    projection.append(value);
    bound.constants.push_back(value->isColumn() ? inner.constants[position] : nullptr);
  }
  addStep(bound.node, projection.finish());
  return bound;
}
}  // namespace stoa
