// Parses a comparison with ANY or ALL rows of a subquery, as IN or as a comparison with their least or greatest.
#include <utility>
#include "sql/grammar.h"

namespace stoa::grammar {
namespace {
using ast::ExprPtr;

ExprPtr asOperand(ast::SelectPtr query) {
  return ast::makeExpr({.kind = ast::Expr::Kind::Subquery, .subquery = std::move(query)});
}

ExprPtr ofAllRows(std::string aggregate) {
  return ast::makeCall(std::move(aggregate), {ast::makeExpr({.kind = ast::Expr::Kind::Asterisk})});
}

/// (SELECT aggregate(*) FROM (rows) HAVING having)
ExprPtr summary(ast::SelectPtr rows, std::string aggregate, ExprPtr having = nullptr) {
  ast::Select query{.columns = {ofAllRows(std::move(aggregate))}, .having = std::move(having)};
  query.extent.addChild(rows->extent);
  query.from = ast::TableSource{.subquery = std::move(rows)};
  return asOperand(std::make_shared<const ast::Select>(std::move(query)));
}

/// The one value that all the rows have, if there is one.
ExprPtr onlyValue(ast::SelectPtr rows) {
  return summary(std::move(rows), "min", makeOperator("equals", {ofAllRows("uniqExact"), ast::makeLiteral(Value(1U))}));
}
}  // namespace

ExprPtr quantifiedComparison(TokenCursor& in, std::string_view function, const ExprPtr& left) {
  const bool is_equality = function == "equals" || function == "notEquals";
  if (!is_equality && !function.starts_with("less") && !function.starts_with("greater")) {
    in.fail("a comparison before ANY or ALL");
  }
  const bool of_all = in.take().is("ALL");
  in.expect("(");
  ast::SelectPtr rows = subquery(in);
  in.expect(")");
  if (!is_equality) {
    return makeOperator(function,
                        {left, summary(std::move(rows), function.starts_with("less") == of_all ? "min" : "max")});
  }
  const bool equals = function == "equals";
  return makeOperator(equals ? "in" : "notIn",
                      {left, equals == of_all ? onlyValue(std::move(rows)) : asOperand(std::move(rows))});
}
}  // namespace stoa::grammar
