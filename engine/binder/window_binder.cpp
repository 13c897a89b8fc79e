#include "engine/binder/window_binder.h"
#include <algorithm>
#include "engine/binder/expression_binder.h"
#include "sql/window_formatter.h"

namespace stoa {
namespace {
using Bound = ast::Window::Bound;
using NamedWindow = ast::Select::NamedWindow;

void inherit(ast::Window& window, const ast::Window& base) {
  if (isJustName(window)) {
    window = base;
    return;
  }
  if (base.frame || !window.partition_by.empty() || (!window.order_by.empty() && !base.order_by.empty())) {
    throw Error(ErrorCode::BAD_ARGUMENTS,
                "A window may add to `{}` only an ORDER BY that it lacks and a frame, and only if it has no frame",
                window.base);
  }
  window.base = base.base;
  window.partition_by = base.partition_by;
  if (window.order_by.empty()) window.order_by = base.order_by;
}

Int64 bindOffset(const Bound& bound, ExpressionBinder& binder) {
  if (bound.kind == Bound::Kind::CurrentRow) return 0;
  const Int64 sign = bound.kind < Bound::Kind::CurrentRow ? -1 : 1;
  if (!bound.offset) return sign * WindowFrame::kUnbounded;
  const ExpressionPtr offset = binder.bind(*bound.offset);
  const Value value = offset->type.isInteger() && columnsOf(*offset).empty() ? evaluateConstant(offset) : Value();
  if (value.isNull() || value < Value(0) || value >= Value(INT32_MAX)) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "A frame's offset must be an integer constant from 0 to {}, not {}",
                INT32_MAX - 1, toString(*offset));
  }
  return sign * value.as<Int64>();
}

void checkRangeKey(const WindowCall& call) {
  if (call.keys.size() != call.partition_keys + 1) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "A RANGE frame with an offset needs exactly one ORDER BY key");
  }
  const DataType& type = call.keys.back().expression->type;
  if (!type.isNumber() && !type.isDate() && !type.isEnum() && type.id() != TypeId::DateTime) {
    throw Error(ErrorCode::NOT_IMPLEMENTED, "A RANGE frame with an offset is not implemented for {}", type.name());
  }
}
}  // namespace

ast::Window resolveWindow(const ast::Window& window, std::span<const NamedWindow> named) {
  ast::Window resolved = window;
  while (!resolved.base.empty()) {
    const auto base = std::ranges::find(named, resolved.base, &NamedWindow::name);
    if (base == named.end()) throw Error(ErrorCode::BAD_ARGUMENTS, "Window `{}` is not defined", resolved.base);
    if (std::ranges::count(named, resolved.base, &NamedWindow::name) > 1) {
      throw Error(ErrorCode::BAD_ARGUMENTS, "Window `{}` is defined twice", resolved.base);
    }
    inherit(resolved, base->window);
    named = {named.begin(), base};  // A window sees only those before it.
  }
  return resolved;
}

void bindWindow(const ast::Window& window, ExpressionBinder& binder, WindowCall& call) {
  for (ExpressionPtr& key : binder.bindList(window.partition_by)) call.keys.push_back({std::move(key)});
  call.partition_keys = call.keys.size();
  for (const ast::OrderKey& key : window.order_by) {
    call.keys.push_back({binder.bind(*key.expression), {key.descending, key.nulls_first}});
  }
  if (!window.frame) return;
  const auto& [unit, begin, end] = *window.frame;
  call.frame = {static_cast<WindowFrame::Unit>(unit), bindOffset(begin, binder), bindOffset(end, binder)};
  if (begin.kind > end.kind || call.frame.first > call.frame.last || begin.kind == Bound::Kind::UnboundedFollowing ||
      end.kind == Bound::Kind::UnboundedPreceding) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "The frame of {} begins after it ends", call.name);
  }
  if (call.frame.unit == WindowFrame::Unit::Range && (begin.offset || end.offset)) checkRangeKey(call);
}
}  // namespace stoa
