#include "sql/window_formatter.h"
#include <fmt/format.h>
#include <vector>
#include "sql/formatter.h"

namespace stoa {
namespace {
using ast::Window;
using Format = std::function<std::string(const ast::Expr&)>;

std::string formatBound(const Window::Bound& bound, const Format& format) {
  constexpr const char* kWords[] = {"UNBOUNDED PRECEDING", " PRECEDING", "CURRENT ROW", " FOLLOWING",
                                    "UNBOUNDED FOLLOWING"};
  return (bound.offset ? format(*bound.offset) : "") + kWords[static_cast<size_t>(bound.kind)];
}

std::string formatDefinition(const Window& window, const Format& format) {
  constexpr const char* kUnits[] = {"ROWS", "RANGE", "GROUPS"};
  std::string text = window.base.empty() ? "" : ' ' + quoteIdentifierIfNeeded(window.base);
  for (const ast::ExprPtr& key : window.partition_by) {
    text += (&key == window.partition_by.data() ? " PARTITION BY " : ", ") + format(*key);
  }
  for (const ast::OrderKey& key : window.order_by) {
    text += fmt::format("{}{} {}{}", &key == window.order_by.data() ? " ORDER BY " : ", ", format(*key.expression),
                        key.descending ? "DESC" : "ASC", key.nulls_first ? " NULLS FIRST" : "");
  }
  if (const auto& frame = window.frame) {
    text += fmt::format(" {} BETWEEN {} AND {}", kUnits[static_cast<size_t>(frame->unit)],
                        formatBound(frame->begin, format), formatBound(frame->end, format));
  }
  return '(' + text.erase(0, 1) + ')';
}
}  // namespace

bool isJustName(const Window& window) {
  return !window.base.empty() && window.partition_by.empty() && window.order_by.empty() && !window.frame;
}

std::string formatNullsAndWindow(const ast::Expr& call) {
  constexpr const char* kNulls[] = {"", " RESPECT NULLS", " IGNORE NULLS"};
  return kNulls[static_cast<size_t>(call.nulls)] + formatOver(call, formatExpression);
}

std::string formatOver(const ast::Expr& call, const Format& format) {
  if (!call.window) return {};
  const Window& window = *call.window;
  return " OVER " + (isJustName(window) ? quoteIdentifierIfNeeded(window.base) : formatDefinition(window, format));
}

std::string formatWindowClauses(const ast::Select& select) {
  std::string text;
  for (const auto& [name, window] : select.windows) {
    text += fmt::format("{}{} AS {}", text.empty() ? " WINDOW " : ", ", quoteIdentifierIfNeeded(name),
                        formatDefinition(window, formatExpression));
  }
  return select.qualify ? text + " QUALIFY " + formatExpression(*select.qualify) : text;
}
}  // namespace stoa
