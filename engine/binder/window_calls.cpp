#include "engine/binder/window_calls.h"
#include <algorithm>
#include <tuple>
#include "engine/binder/step_builder.h"
#include "engine/operators/windows/window_step.h"
#include "engine/plan/projection.h"

namespace stoa {
namespace {
using Key = WindowCall::Key;

bool sameKey(const Key& left, const Key& right) {
  return sameExpression(*left.expression, *right.expression) && left.order.descending == right.order.descending &&
         left.order.nulls_first == right.order.nulls_first;
}

bool sameWindow(const WindowCall& left, const WindowCall& right) {
  return left.partition_keys == right.partition_keys && std::ranges::equal(left.keys, right.keys, sameKey);
}

bool sameCall(const WindowCall& left, const WindowCall& right) {
  return left.name == right.name && left.frame == right.frame && left.parameters == right.parameters &&
         std::ranges::equal(left.arguments, right.arguments, SameExpression()) && sameWindow(left, right);
}

/// Windows are computed in the order of these. One whose keys begin another's comes after it, and needs no sort of its
/// own. The rest is as in ClickHouse, so that a query without ORDER BY gives its rows in the same order.
auto turnOf(const WindowCall& call) {
  std::vector<std::tuple<int, std::string, bool, bool>> turn;
  turn.reserve(call.keys.size() + 1);
  for (const auto& [key, order] : call.keys) {
    turn.emplace_back(key->isColumn() ? 0 : 1, key->name, !order.descending, order.nulls_first);
  }
  turn.emplace_back(2, "", false, false);
  return std::pair(std::move(turn), call.partition_keys);
}

bool isSortedFor(const WindowCall& call, const WindowCall* earlier) {
  if (earlier == nullptr) return call.keys.empty();
  return std::ranges::mismatch(call.keys, earlier->keys, sameKey).in1 == call.keys.end();
}
}  // namespace

ExpressionPtr WindowCalls::add(WindowCall call, Plan& plan) {
  for (const ExpressionPtr& argument : call.arguments) refuseIn(argument, "another window function");
  for (const Key& key : call.keys) refuseIn(key.expression, "a window");
  for (const WindowCall& known : calls_) {
    if (sameCall(known, call)) return known.result;
  }
  call.result = columnOf(plan, plan.addColumn({}, call.function.result));
  return calls_.emplace_back(std::move(call)).result;
}

bool WindowCalls::occurIn(const Expression& expression) const {
  if (calls_.empty()) return false;
  return std::ranges::any_of(columnsOf(expression), [&](ColumnId id) {
    return std::ranges::any_of(calls_, [id](const WindowCall& call) { return call.result->column == id; });
  });
}

void WindowCalls::refuseIn(const ExpressionPtr& expression, std::string_view place) const {
  if (expression && occurIn(*expression)) {
    throw Error(ErrorCode::ILLEGAL_AGGREGATION, "A window function is not allowed in {}", place);
  }
}

void WindowCalls::addSteps(StepBuilder& builder) const {
  constexpr size_t kMaxWindows = 100;
  if (calls_.empty()) return;
  std::vector<WindowCall> calls = calls_;
  std::ranges::stable_sort(calls, {}, turnOf);
  for (const WindowCall& call : calls) {
    for (const ExpressionPtr& argument : call.arguments) builder.joinArrays(argument);
    for (const Key& key : call.keys) builder.joinArrays(key.expression);
  }
  Projection inputs = Projection::passing(builder.node(), builder.plan());
  const auto input = [&](const ExpressionPtr& expression) { return inputs.share(builder.resolve(expression)); };
  std::vector<decltype(PlanNode::step)> steps;
  const WindowCall* sorted_for = nullptr;
  for (auto call = calls.begin(); call != calls.end();) {
    const WindowCall& first = *call;
    SortStep sort;
    for (const auto& [key, order] : first.keys) sort.keys.push_back({input(key), order});
    Window window{.order_by = {sort.keys.begin() + static_cast<ptrdiff_t>(first.partition_keys), sort.keys.end()}};
    for (size_t key = 0; key < first.partition_keys; ++key) window.partition_by.push_back(sort.keys[key].column);
    for (; call != calls.end() && sameWindow(*call, first); ++call) {
      Window::Item item{call->result->column, call->name, call->function, call->frame};
      for (const ExpressionPtr& argument : call->arguments) item.arguments.push_back(input(argument));
      window.items.push_back(std::move(item));
    }
    if (!isSortedFor(first, sorted_for)) {
      steps.emplace_back(std::move(sort));
      sorted_for = &first;
    }
    steps.emplace_back(windowStep(std::move(window)));
  }
  if (steps.size() > 2 * kMaxWindows) {
    throw Error(ErrorCode::TOO_BIG_AST, "A SELECT has more than {} different windows", kMaxWindows);
  }
  builder.add(inputs.finish());
  for (auto& step : steps) builder.add(std::move(step));
  builder.noteComputed({});
}
}  // namespace stoa
