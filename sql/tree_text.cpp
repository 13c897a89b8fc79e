// Describes a syntax tree for EXPLAIN AST.
#include "sql/tree_text.h"
#include "sql/clause_text.h"
#include "sql/formatter.h"
#include "sql/window_formatter.h"

namespace stoa {
namespace {
class TreeWriter {
 public:
  std::vector<std::string> lines;

  void write(const ast::Select& select, size_t depth) {
    const char* title = select.distinct ? "Select DISTINCT" : "Select";
    line(depth++, select.set_operation ? clause_text::setOperatorName(*select.set_operation) : title);
    for (const ast::Select::NamedSubquery& named : select.with_subqueries) {
      line(depth, "With " + quoteIdentifierIfNeeded(named.name));
      write(*named.query, depth + 1);
    }
    clause(depth, "With", select.with_aliases);
    if (select.set_operation) {
      for (const ast::SelectPtr& operand : select.set_operation->operands) write(*operand, depth);
    }
    clause(depth, "Columns", select.columns);
    if (select.from) write(*select.from, depth);
    for (const ast::Join& join : select.joins) write(join, depth);
    clause(depth, "Prewhere", {select.prewhere});
    clause(depth, "Where", {select.where});
    const std::string modifiers = clause_text::groupingModifiers(select);
    if (select.group_by_all) line(depth, "GroupBy ALL" + modifiers);
    clause(depth, "GroupBy" + modifiers, select.group_by);
    clause(depth, "Having", {select.having});
    for (const auto& [name, window] : select.windows) clause(depth, "Window " + name, window.expressions());
    clause(depth, "Qualify", {select.qualify});
    writeOrderAndLimits(select, depth);
    if (!select.settings.empty()) line(depth, "Settings " + formatSettings(select.settings));
  }

 private:
  void line(size_t depth, std::string_view text, const std::string& alias = {}) {
    lines.push_back(std::string(depth, ' ').append(text) + (alias.empty() ? "" : " (alias " + alias + ')'));
  }

  void clause(size_t depth, std::string_view title, const std::vector<ast::ExprPtr>& items) {
    if (items.empty() || !items[0]) return;
    line(depth, title);
    for (const ast::ExprPtr& item : items) write(*item, depth + 1);
  }

  void write(const ast::Join& join, size_t depth) {
    line(depth, clause_text::joinWords(join));
    if (join.kind < ast::Join::Kind::Array) write(join.source, depth + 1);
    clause(depth + 1, "On", {join.on});
    clause(depth + 1, "Columns", join.columns);
  }

  void writeOrderAndLimits(const ast::Select& select, size_t depth) {
    for (const ast::OrderKey& key : select.order_by) {
      line(depth, fmt::format("OrderBy{}{}{}{}", key.expression ? "" : " ALL", key.descending ? " DESC" : "",
                              key.nulls_first ? " NULLS FIRST" : "", key.fill ? " WITH FILL" : ""));
      if (key.expression) write(*key.expression, depth + 1);
      if (!key.fill) continue;
      clause(depth + 1, "From", {key.fill->from});
      clause(depth + 1, "To", {key.fill->to});
      clause(depth + 1, "Step", {key.fill->step});
      clause(depth + 1, "Staleness", {key.fill->staleness});
    }
    if (select.interpolate) {
      line(depth, "Interpolate");
      for (const auto& [column, value] : *select.interpolate) clause(depth + 1, column, {value});
    }
    if (select.limit_by) {
      line(depth, select.limit_by->keys.empty() ? "LimitBy ALL" : "LimitBy");
      clause(depth + 1, "Limit", {select.limit_by->limit});
      clause(depth + 1, "Offset", {select.limit_by->offset});
      clause(depth + 1, "Keys", select.limit_by->keys);
    }
    clause(depth, select.with_ties ? "Limit WITH TIES" : "Limit", {select.limit});
    clause(depth, "Offset", {select.offset});
  }

  void write(const ast::TableSource& source, size_t depth) {
    line(depth, source.name.table.empty() ? "From" : "From " + formatTableName(source.name), source.alias);
    if (source.function) write(*source.function, depth + 1);
    if (source.subquery) write(*source.subquery, depth + 1);
  }

  void write(const ast::Expr& node, size_t depth) {
    if (node.kind == ast::Expr::Kind::Subquery) {
      line(depth, "Subquery", node.alias);
      write(*node.subquery, depth + 1);
    } else if (node.kind == ast::Expr::Kind::Call) {
      line(depth, "Function " + node.name + (node.distinct ? " DISTINCT" : "") + formatNullsAndWindow(node),
           node.alias);
      clause(depth + 1, "Parameters", node.parameters);
      for (const ast::ExprPtr& argument : node.arguments) write(*argument, depth + 1);
    } else {
      ast::Expr bare = node;
      bare.alias.clear();
      line(depth, (node.isLiteral() ? "Literal " : "Identifier ") + formatExpression(bare), node.alias);
    }
  }
};
}  // namespace

std::vector<std::string> describeSyntaxTree(const ast::Select& select) {
  TreeWriter writer;
  writer.write(select, 0);
  return std::move(writer.lines);
}
}  // namespace stoa
