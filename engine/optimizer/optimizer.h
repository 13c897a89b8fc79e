// Rewrites a plan into a faster one that gives the same answer.
#pragma once

namespace stoa {
class Context;
struct Plan;

/// Does nothing if query_plan_enable_optimizations is off.
void optimize(Plan& plan, const Context& context);
}  // namespace stoa
