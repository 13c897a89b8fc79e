#include "engine/views/view_query.h"

#include <set>
#include "engine/access/visible_catalog.h"
#include "engine/catalog/catalog.h"
#include "engine/context/context.h"
#include "sql/formatter.h"
#include "sql/lexer.h"
#include "sql/parser.h"
#include "sql/table_rewriter.h"

namespace stoa {
ast::SelectPtr parseViewQuery(const ViewDescription& view) {
  return std::get<ast::CreateTable>(parseStatement("CREATE VIEW v AS " + view.query).statement.body).as_select;
}

/// As a subquery, which keeps its SETTINGS to itself.
ast::SelectPtr parseViewQuery(const ViewDescription& view, const QueryParameters& parameters) {
  return parseExpression('(' + view.query + ')', {.parameters = &parameters})->subquery;
}

bool hasParameters(const ViewDescription& view) {
  for (Token token = nextToken(view.query, 0); token.kind != Token::Kind::End;) {
    if (token.is("{") && nextToken(view.query, token.end()).kind == Token::Kind::Word) return true;  // Else a map.
    token = nextToken(view.query, token.end());
  }
  return false;
}

void moveToDatabase(ViewDescription& view, const std::string& from, const std::string& to) {
  if (view.query.empty() || from == to) return;
  const auto move = [&](ast::TableName& name) {
    if (name.database == from) name.database = to;
  };
  view.query = formatSelect(*rewriteTables(*parseViewQuery(view), [&](TableMention& mention) { move(mention.name); }));
  move(view.source);
  move(view.target);
}

MergeTreePtr tableWithRows(TablePtr table, const Context& context, const std::function<void(const Table&)>& visit) {
  std::set<TablePtr> passed;
  while (!table->definition().view.target.table.empty()) {
    const ast::TableName target = table->definition().view.target;
    if (!passed.insert(table).second) {
      throw Error(ErrorCode::INFINITE_LOOP, "The TO of materialized view {} leads back to it",
                  visibleName(*context.user(), *table));
    }
    if (visit) visit(*table);
    const TablePtr next = context.catalog().findTable(target.database, target.table);
    if (!next) {
      throw Error(ErrorCode::UNKNOWN_TABLE, "Table {}, which the materialized view {} fills, does not exist",
                  seesTable(*context.user(), *table) ? formatTableName(target) : "[hidden]",
                  visibleName(*context.user(), *table));
    }
    table = next;
  }
  return MergeTreeTable::from(table);
}
}  // namespace stoa
