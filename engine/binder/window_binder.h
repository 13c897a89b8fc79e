// Binds what follows OVER.
#pragma once
#include <span>
#include "engine/binder/window_calls.h"
#include "sql/ast.h"

namespace stoa {
class ExpressionBinder;

/// `window` with all that it takes from the windows that it names.
ast::Window resolveWindow(const ast::Window& window, std::span<const ast::Select::NamedWindow> named);

/// Sets the call's keys and frame from a resolved window.
void bindWindow(const ast::Window& window, ExpressionBinder& binder, WindowCall& call);
}  // namespace stoa
