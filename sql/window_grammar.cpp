// Parses windows: what follows OVER, and the WINDOW clause.
#include <memory>
#include <utility>
#include "sql/grammar.h"

namespace stoa::grammar {
namespace {
using ast::Window;
using BoundKind = Window::Bound::Kind;

Window::Bound frameBound(TokenCursor& in) {
  if (in.accept("UNBOUNDED PRECEDING")) return {BoundKind::UnboundedPreceding};
  if (in.accept("UNBOUNDED FOLLOWING")) return {BoundKind::UnboundedFollowing};
  if (in.accept("CURRENT ROW")) return {BoundKind::CurrentRow};
  ast::ExprPtr offset = expression(in);
  if (in.accept("PRECEDING")) return {BoundKind::Preceding, std::move(offset)};
  if (!in.accept("FOLLOWING")) in.fail("PRECEDING or FOLLOWING");
  return {BoundKind::Following, std::move(offset)};
}

bool startsFrame(const TokenCursor& in) { return in.peek().isAnyOf({"ROWS", "RANGE", "GROUPS"}); }

Window::Frame frame(TokenCursor& in) {
  using Unit = Window::Frame::Unit;
  const Token unit = in.take();
  Window::Frame frame{.unit = unit.is("ROWS") ? Unit::Rows : (unit.is("RANGE") ? Unit::Range : Unit::Groups)};
  const bool has_end = in.accept("BETWEEN");
  frame.begin = frameBound(in);
  if (has_end) {
    in.expect("AND");
    frame.end = frameBound(in);
  }
  return frame;
}

Window windowDefinition(TokenCursor& in) {
  const TokenCursor::Nesting nesting(in);
  Window window;
  in.expect("(");
  if (in.peek().isName() && !in.at("PARTITION BY") && !in.at("ORDER BY") && !startsFrame(in)) {
    window.base = in.expectName("a window's name");
  }
  for (bool more = in.accept("PARTITION BY"); more; more = in.accept(",")) {
    window.partition_by.push_back(aliasedExpression(in));
  }
  for (bool more = in.accept("ORDER BY"); more; more = in.accept(",")) {
    window.order_by.push_back(orderKey(in, aliasedExpression(in)));
    if (window.order_by.back().fill) in.refuse("WITH FILL in a window");
  }
  if (startsFrame(in)) window.frame = frame(in);
  in.expect(")");
  return window;
}
}  // namespace

void nullsAndWindow(TokenCursor& in, ast::Expr& call) {
  if (in.accept("RESPECT NULLS")) {
    call.nulls = ast::Expr::Nulls::Respect;
  } else if (in.accept("IGNORE NULLS")) {
    call.nulls = ast::Expr::Nulls::Ignore;
  }
  if (!in.accept("OVER")) return;
  call.window = std::make_shared<Window>(in.at("(") ? windowDefinition(in) : Window{in.expectName("a window")});
}

void windowClauses(TokenCursor& in, ast::Select& query) {
  for (bool more = in.accept("WINDOW"); more; more = in.accept(",")) {
    std::string name = in.expectName("a window's name");
    in.expect("AS");
    query.windows.push_back({std::move(name), windowDefinition(in)});
  }
  if (in.accept("QUALIFY")) query.qualify = aliasedExpression(in);
}
}  // namespace stoa::grammar
