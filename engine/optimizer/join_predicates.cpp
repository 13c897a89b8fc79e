#include "engine/optimizer/join_predicates.h"
#include <algorithm>
#include <array>
#include <utility>
#include "engine/optimizer/implications.h"
#include "engine/optimizer/rules.h"

namespace stoa {
namespace {
using Kind = JoinStep::Kind;
using Matches = JoinStep::Matches;

class JoinPusher {
 public:
  JoinPusher(PlanNode& node, Plan& plan, const FunctionContext& functions)
      : node_(node), join_(*node.as<JoinStep>()), sides_(node), plan_(plan), functions_(functions) {}

  /// Returns the definition of the mark, if that has become a constant.
  ProjectStep run(Conditions& conditions, const PushConditions& push) {
    conditions = factored(conditions);
    ProjectStep constants = turnMarkIntoFilter(conditions);
    if (join_.matches == Matches::All) dropPadding(conditions);
    Conditions matching = takeOwnConditions();
    takeFromAbove(conditions, matching);
    carryAcrossKeys(matching);
    for (const size_t side : {0, 1}) push(node_.inputs[side], std::move(below_[side]));
    addJoinConditions(node_, matching, plan_, functions_);
    outputEverything(node_);
    return constants;
  }

 private:
  Conditions factored(const Conditions& conditions) const {
    Conditions parts;
    for (const ExpressionPtr& whole : conditions)
      std::ranges::copy(factorOut(whole, functions_), std::back_inserter(parts));
    return parts;
  }

  /// Whether the side's rows stay even without a match.
  bool keepsUnmatched(size_t side) const { return keeps(side) && join_.matches != Matches::Semi; }
  bool keeps(size_t side) const {
    return join_.kind == Kind::Full || join_.kind == (side == 0 ? Kind::Left : Kind::Right);
  }

  /// Whether removing a row of the side removes just the output rows that show it.
  bool passesFilterTo(size_t side) const {
    if (join_.kind != Kind::Inner) return keeps(side) && !keeps(1 - side);
    return join_.matches == Matches::All || (join_.matches == Matches::Asof && side == 0);
  }

  /// `WHERE EXISTS` is a semi join, and `WHERE NOT EXISTS` an anti join.
  ProjectStep turnMarkIntoFilter(Conditions& conditions) {
    if (!join_.mark) return {};
    for (auto condition = conditions.begin(); condition != conditions.end(); ++condition) {
      const bool negated = (*condition)->isCall("not");
      const Expression& tested = negated ? *(*condition)->arguments[0] : **condition;
      if (!tested.isColumn() || tested.column != join_.mark) continue;
      const ProjectStep::Item mark{tested.column, makeConstant(Value(negated ? 0U : 1U), TypeId::UInt8)};
      join_.matches = negated ? Matches::Anti : Matches::Semi;
      join_.mark.reset();
      conditions.erase(condition);
      return {{mark}};
    }
    return {};
  }

  /// An outer join need not make rows that a condition will remove.
  void dropPadding(const Conditions& conditions) {
    const auto still_keeps = [&](size_t side) {
      const auto rejects = [&](const ExpressionPtr& one) { return rejectsDefaults(one, sides_.columns(1 - side)); };
      return keeps(side) && std::ranges::none_of(conditions, rejects);
    };
    const bool left = still_keeps(0);
    const bool right = still_keeps(1);
    join_.kind = left ? (right ? Kind::Full : Kind::Left) : (right ? Kind::Right : Kind::Inner);
  }

  /// Sends a condition, or what follows from it, to the sides that `may_filter`. Returns whether that replaces it.
  template <class MayFilter>
  bool sendBelow(const ExpressionPtr& condition, MayFilter may_filter) {
    for (const size_t side : {0, 1}) {
      const ExpressionPtr part = may_filter(side) ? impliedOn(condition, sides_.columns(side), functions_) : nullptr;
      if (part) std::ranges::copy(splitConjuncts(part), std::back_inserter(below_[side]));
      if (part == condition) return true;
    }
    return false;
  }

  /// Returns those that stay in the join.
  Conditions takeOwnConditions() {
    if (!join_.condition) return {};
    Conditions own = factored(splitConjuncts(std::exchange(join_.condition, nullptr)));
    std::erase_if(own, [this](const ExpressionPtr& condition) {
      return sendBelow(condition, [this](size_t side) { return !keepsUnmatched(side); });
    });
    return own;
  }

  /// One that can throw overtakes no other, and meets no row that the join would have kept from it. But it does become
  /// the only key: nothing is worse than a cross product.
  void takeFromAbove(Conditions& conditions, Conditions& matching) {
    const bool is_plain = isPlainJoin(join_);
    Conditions staying;
    for (ExpressionPtr& condition : conditions) {
      if (sendBelow(condition, [this](size_t side) { return passesFilterTo(side); })) continue;
      const bool is_first = condition->deterministic && staying.empty();
      const bool keeps_all_left =
          join_.kind == Kind::Left && join_.matches != Matches::Semi && join_.matches != Matches::Anti;
      if (is_first && keeps_all_left && sides_.sideOf(*condition) == 0) {
        below_[0].push_back(std::move(condition));
        continue;
      }
      const bool may_join =
          !condition->can_throw || (is_first && matching.empty() && join_.keys.empty() && sides_.isKey(*condition));
      (is_plain && condition->deterministic && may_join ? matching : staying).push_back(std::move(condition));
    }
    conditions = std::move(staying);
  }

  /// What holds for a key on one side holds for the rows that it matches.
  void carryAcrossKeys(const Conditions& matching) {
    std::vector<std::array<ColumnId, 2>> pairs;
    for (const JoinStep::Key& key : join_.keys) pairs.push_back({key.left, key.right});
    for (const ExpressionPtr& condition : matching) {
      const auto operands = condition->isCall("equals") ? sides_.operandsOf(*condition) : std::nullopt;
      if (operands && operands->left->isColumn() && operands->right->isColumn()) {
        pairs.push_back({operands->left->column, operands->right->column});
      }
    }
    const Conditions given[] = {below_[0], below_[1]};
    for (const size_t from : {0, 1}) {
      if (keepsUnmatched(1 - from)) continue;
      for (const auto& pair : pairs) carry(given[from], pair[from], pair[1 - from], below_[1 - from]);
    }
  }

  void carry(const Conditions& conditions, ColumnId from, ColumnId to, Conditions& carried) const {
    const DataType& type = plan_.columns[from].type;
    if (type != plan_.columns[to].type || type.isFloat() || type.isNested()) return;
    for (const ExpressionPtr& condition : conditions) {
      if (condition->can_throw || columnsOf(*condition) != std::vector{from}) continue;
      ExpressionPtr copy = rewrite(
          condition, [&](const ExpressionPtr& part) { return part->isColumn() ? columnOf(plan_, to) : nullptr; });
      const auto is_it = [&](const ExpressionPtr& known) { return sameExpression(*known, *copy); };
      if (std::ranges::none_of(carried, is_it)) carried.push_back(std::move(copy));
    }
  }

  PlanNode& node_;
  JoinStep& join_;
  const JoinSides sides_;
  Plan& plan_;
  const FunctionContext& functions_;
  Conditions below_[2];
};
}  // namespace

void pushIntoJoin(PlanNode& node, Conditions& conditions, const PushConditions& push, Plan& plan,
                  const FunctionContext& functions) {
  const ProjectStep constants = JoinPusher(node, plan, functions).run(conditions, push);
  if (constants.items.empty()) return;
  std::vector<ColumnId> outputs = node.outputs();
  outputs.push_back(constants.items[0].id);
  restoreOutputs(node, outputs, constants, plan);
}
}  // namespace stoa
