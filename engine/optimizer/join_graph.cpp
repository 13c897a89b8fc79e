#include "engine/optimizer/join_graph.h"
#include <algorithm>
#include <tuple>
#include "engine/optimizer/rules.h"

namespace stoa {
namespace {
using Classes = std::unordered_map<ColumnId, ColumnId>;

/// Equalities that follow from others grow with the square of their number.
constexpr size_t kMaxEqualColumns = 32;

bool isMovable(const Expression& expression) { return expression.deterministic && !expression.can_throw; }

/// Also through a projection whose columns can as well be computed after all the joins, such as a converted key.
bool comesApart(const PlanNode& node) {
  constexpr size_t kMaxNodes = 4;
  const auto* project = node.as<ProjectStep>();
  if (project == nullptr) return isReorderable(node);
  const auto is_simple = [](const auto& item) {
    return isMovable(*item.expression) && item.expression->nodes <= kMaxNodes;
  };
  return std::ranges::all_of(project->items, is_simple) && comesApart(node.inputs[0]);
}

ColumnId rootOf(const Classes& classes, ColumnId column) {
  for (auto found = classes.find(column); found != classes.end(); found = classes.find(column)) column = found->second;
  return column;
}

/// Records that the operands of an equality of two columns are equal. Returns false if that was known.
bool unite(Classes& classes, const Expression& equality) {
  const ColumnId left = rootOf(classes, equality.arguments[0]->column);
  const ColumnId right = rootOf(classes, equality.arguments[1]->column);
  if (left != right) classes[left] = right;
  return left != right;
}

bool equatesColumns(const Expression& condition) {
  return condition.isCall("equals") && std::ranges::all_of(condition.arguments, &Expression::isColumn) &&
         condition.arguments[0]->type.plain() == condition.arguments[1]->type.plain();
}
}  // namespace

bool isReorderable(const PlanNode& node) {
  const auto* join = node.as<JoinStep>();
  return join != nullptr && isPlainJoin(*join) && (!join->condition || isMovable(*join->condition)) &&
         std::ranges::none_of(join->keys, &JoinStep::Key::nulls_match);
}

bool isBetterSwapped(const Size& left, const Size& right) {
  // Small joins keep the order of their left rows, which people rely on without being promised it.
  constexpr double kSmallRows = 1000;
  return left.known && right.known && right.rows > std::max(left.rows, kSmallRows);
}

void JoinGraph::reorder(PlanNode& node, const std::function<void(PlanNode&)>& prepare) {
  const std::vector<ColumnId> outputs = node.outputs();
  const size_t max_threads = node.max_threads;
  takeApart(std::move(node));
  for (Part& part : parts_) {
    prepare(part.node);
    part.size = estimator_.sizeOf(part.node);
  }
  addImpliedEqualities();
  while (parts_.size() > 1) {
    std::optional<Candidate> best;
    const auto cost = [](const Candidate& one) {
      return std::tuple(!one.has_keys, one.conditions.empty(), one.size.rows);
    };
    for (size_t second = 1; second < parts_.size(); ++second) {
      for (size_t first = 0; first < second; ++first) {
        Candidate candidate = consider(first, second);
        if (!best || cost(candidate) < cost(*best)) best = std::move(candidate);
      }
    }
    join(*best);
  }
  node = std::move(parts_[0].node);
  node.max_threads = max_threads;
  restoreOutputs(node, outputs, computed_, plan_);
}

void JoinGraph::takeApart(PlanNode node) {
  if (!comesApart(node)) return parts_.push_back({std::move(node)});
  for (PlanNode& input : node.inputs) takeApart(std::move(input));
  if (const auto* project = node.as<ProjectStep>()) {
    for (const auto& [id, expression] : project->items) {
      if (!expression->isColumn() || expression->column != id) computed_.items.push_back({id, overParts(expression)});
    }
    return;
  }
  const JoinStep& join = *node.as<JoinStep>();
  Conditions conditions = join.condition ? splitConjuncts(join.condition) : Conditions();
  for (const JoinStep::Key& key : join.keys) {
    conditions.push_back(makeCall("equals", {columnOf(plan_, key.left), columnOf(plan_, key.right)}, functions_));
  }
  for (const ExpressionPtr& condition : conditions)
    std::ranges::copy(splitConjuncts(overParts(condition)), std::back_inserter(waiting_));
}

ExpressionPtr JoinGraph::overParts(const ExpressionPtr& expression) const {
  return rewrite(expression, [this](const ExpressionPtr& part) {
    return part->isColumn() ? definitionOf(computed_, part->column) : nullptr;
  });
}

/// From a = b and b = c follows a = c, which lets the tables of a and c be joined first.
void JoinGraph::addImpliedEqualities() {
  Classes classes;
  std::vector<ColumnId> columns;
  for (const ExpressionPtr& condition : waiting_) {
    if (!equatesColumns(*condition)) continue;
    unite(classes, *condition);
    for (const ColumnId id : columnsOf(*condition)) {
      if (std::ranges::count(columns, id) == 0) columns.push_back(id);
    }
  }
  const size_t count = std::min(columns.size(), kMaxEqualColumns);
  for (size_t second = 1; second < count; ++second) {
    for (size_t first = 0; first < second; ++first) {
      if (rootOf(classes, columns[first]) != rootOf(classes, columns[second])) continue;
      ExpressionPtr equality =
          makeCall("equals", {columnOf(plan_, columns[first]), columnOf(plan_, columns[second])}, functions_);
      if (equatesColumns(*equality)) waiting_.push_back(std::move(equality));
    }
  }
}

JoinGraph::Candidate JoinGraph::consider(size_t first, size_t second) const {
  const JoinSides sides(parts_[first].node.outputs(), parts_[second].node.outputs());
  std::vector<ColumnId> both = sides.columns(0);
  both.insert(both.end(), sides.columns(1).begin(), sides.columns(1).end());
  Candidate candidate{first, second};
  Classes equal = equal_;
  std::vector<double> domains;
  Conditions others;
  for (const ExpressionPtr& condition : waiting_) {
    if (!readsOnly(*condition, both) || (equatesColumns(*condition) && !unite(equal, *condition))) continue;
    candidate.conditions.push_back(condition);
    sides.isKey(*condition) ? domains.push_back(estimator_.domainOf(*condition)) : others.push_back(condition);
  }
  candidate.has_keys = !domains.empty();
  candidate.size = SizeEstimator::joined(parts_[first].size, parts_[second].size, domains);
  candidate.size.rows *= estimator_.selectivityOf(others);
  return candidate;
}

void JoinGraph::join(const Candidate& candidate) {
  Part& left = parts_[candidate.first];
  Part right = std::move(parts_[candidate.second]);
  if (isBetterSwapped(left.size, right.size)) std::swap(left, right);
  addJoin(left.node, std::move(right.node), {});
  addJoinConditions(left.node, candidate.conditions, plan_, functions_);
  left.size = candidate.size;
  for (const ExpressionPtr& condition : candidate.conditions) {
    if (equatesColumns(*condition)) unite(equal_, *condition);
  }
  std::erase_if(waiting_, [&](const ExpressionPtr& condition) {
    return readsOnly(*condition, left.node.as<JoinStep>()->columns);
  });
  parts_.erase(parts_.begin() + static_cast<std::ptrdiff_t>(candidate.second));
}
}  // namespace stoa
