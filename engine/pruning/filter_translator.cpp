// Reads each known predicate as "this expression is in that set", and pushes NOT down into the sets.
#include "engine/pruning/filter_translator.h"
#include <algorithm>
#include "engine/pruning/implied_keys.h"

namespace stoa {
namespace {
/// The values of a predicate's first argument for which it is true. For all others but NULL it is false.
using Accepted = std::optional<ValueSet>;

/// Whether Value's order of the two types' values is the one that SQL compares them by.
bool comparable(const DataType& left, const DataType& right) {
  if (left.isNumber() && right.isNumber()) return true;
  if (left.isEnum() || left.id() == TypeId::FixedString) return left.plain() == right.plain();
  return left.id() == right.id() && left.scale() == right.scale() && !left.isNested();
}

/// A call's second and last argument, if it is a constant that its first can be compared with.
const Value* comparedConstant(const Expression& call) {
  if (call.arguments.size() != 2) return nullptr;
  const Expression& right = *call.arguments[1];
  const bool usable = right.isConstant() && comparable(call.arguments[0]->type, right.type);
  return usable && !right.value.isNull() && !right.value.isNaN() ? &right.value : nullptr;
}

Accepted equalTo(const Expression& call) {
  const Value* value = comparedConstant(call);
  return value ? Accepted(ValueSet::of({*value})) : std::nullopt;
}

template <bool kOrEqual>
Accepted below(const Expression& call) {
  const Value* value = comparedConstant(call);
  return value ? Accepted({{Interval{.high = {*value, kOrEqual}}}}) : std::nullopt;
}

template <bool kOrEqual>
Accepted above(const Expression& call) {
  const Value* value = comparedConstant(call);
  return value ? Accepted({{Interval{.low = {*value, kOrEqual}}}}) : std::nullopt;
}

Accepted amongList(const Expression& call) {
  const DataType& type = call.arguments[0]->type;
  const Expression& list = *call.arguments[1];
  if (!list.isConstant() || list.type.id() != TypeId::Array || !comparable(type, list.type.children()[0])) {
    return std::nullopt;
  }
  Value::List values = list.value.list();
  std::erase_if(values, [](const Value& value) { return value.isNull(); });
  // A set compares the bits of floats, and bounds cannot tell those of zeros or of NaNs apart.
  const auto is_ambiguous = [](const Value& value) { return value.isNaN() || value == Value(0); };
  if (type.isFloat() && std::ranges::any_of(values, is_ambiguous)) return std::nullopt;
  return ValueSet::of(std::move(values));
}

Accepted startingWith(const Expression& call) {
  const Value* prefix = call.arguments[0]->type.isString() ? comparedConstant(call) : nullptr;
  return prefix ? Accepted({{Interval::prefixedBy(prefix->string())}}) : std::nullopt;
}

Accepted emptyString(const Expression& call) {
  return call.arguments[0]->type.isString() ? Accepted(ValueSet::of({Value("")})) : std::nullopt;
}

/// What every match of a LIKE pattern begins with, and the rest of the pattern.
std::pair<std::string, std::string_view> splitPattern(std::string_view pattern) {
  std::string prefix;
  while (!pattern.empty() && pattern[0] != '%' && pattern[0] != '_') {
    if (pattern[0] == '\\') {
      if (pattern.size() == 1 || std::string_view("%_\\").find(pattern[1]) == std::string_view::npos) break;
      pattern.remove_prefix(1);
    }
    prefix += pattern[0];
    pattern.remove_prefix(1);
  }
  return {prefix, pattern};
}

/// For 'text' and 'text%', which say no more than a range does.
Accepted matchingPattern(const Expression& call) {
  const Value* pattern = call.arguments[0]->type.isString() ? comparedConstant(call) : nullptr;
  if (pattern == nullptr) return std::nullopt;
  const auto [prefix, rest] = splitPattern(pattern->string());
  if (rest.find_first_not_of('%') != std::string_view::npos) return std::nullopt;
  return ValueSet{{rest.empty() ? Interval::point(Value(prefix)) : Interval::prefixedBy(prefix)}};
}

struct Predicate {
  std::string_view name;
  std::string_view opposite;
  Accepted (*accepted)(const Expression&);
};

/// `greaterOrEquals` is not the opposite of `less`: both are false for NaN.
constexpr Predicate kPredicates[] = {
    {"equals", "notEquals", equalTo},     {"less", "", below<false>},           {"lessOrEquals", "", below<true>},
    {"greater", "", above<false>},        {"greaterOrEquals", "", above<true>}, {"in", "notIn", amongList},
    {"like", "notLike", matchingPattern}, {"startsWith", "", startingWith},     {"empty", "notEmpty", emptyString},
};

class Translator {
 public:
  explicit Translator(Operands& operands) : operands_(operands) {}

  /// The rows for which `condition` is `wanted`. Where it is NULL, it is neither.
  RangeCondition translate(const ExpressionPtr& condition, bool wanted) {
    if (condition->isConstant()) {
      const Value& value = condition->value;
      return RangeCondition(value.isNumber() && (value != Value(0)) == wanted ? Verdict::All : Verdict::None);
    }
    if (condition->isCall("not")) return translate(condition->arguments[0], !wanted);
    if (condition->isCall("and") || condition->isCall("or")) return translateLogic(*condition, wanted);
    if (condition->isCall("isNull") || condition->isCall("isNotNull")) {
      const bool null_wanted = condition->isCall("isNull") == wanted;
      return test(condition->arguments[0], null_wanted ? ValueSet{.has_null = true} : ValueSet().complement());
    }
    for (const Predicate& predicate : kPredicates) {
      if (!condition->isCall(predicate.name) && !condition->isCall(predicate.opposite)) continue;
      if (const Accepted accepted = predicate.accepted(*condition)) {
        const bool inside = condition->isCall(predicate.name) == wanted;
        return test(condition->arguments[0], inside ? *accepted : accepted->complement());
      }
    }
    return translateAsNumber(condition, wanted);
  }

 private:
  RangeCondition translateLogic(const Expression& call, bool wanted) {
    std::vector<RangeCondition> parts;
    for (const ExpressionPtr& argument : call.arguments) parts.push_back(translate(argument, wanted));
    return call.isCall("and") == wanted ? RangeCondition::allOf(std::move(parts))
                                        : RangeCondition::anyOf(std::move(parts));
  }

  /// Any other condition is a number that is zero or not. That still decides it where its column has one value.
  RangeCondition translateAsNumber(const ExpressionPtr& condition, bool wanted) {
    if (!condition->type.isNumber()) return RangeCondition(Verdict::Some);
    const ValueSet zero = ValueSet::of({Value(0U)});
    std::vector<RangeCondition> parts;
    if (const Value* pattern =
            condition->isCall(wanted ? "like" : "notLike") ? comparedConstant(*condition) : nullptr) {
      const std::string prefix = splitPattern(pattern->string()).first;
      if (!prefix.empty()) parts.push_back(test(condition->arguments[0], {{Interval::prefixedBy(prefix)}}));
    }
    parts.push_back(test(condition, wanted ? zero.complement() : zero));
    return RangeCondition::allOf(std::move(parts));
  }

  RangeCondition test(const ExpressionPtr& expression, ValueSet values) {
    const std::optional<size_t> operand = operands_.add(expression);
    if (!operand) return RangeCondition(Verdict::Some);
    std::vector<RangeCondition> parts = impliedKeyTests(*operand, values, operands_);
    parts.push_back(RangeCondition::isIn(*operand, std::move(values)));
    return RangeCondition::allOf(std::move(parts));
  }

  Operands& operands_;
};
}  // namespace

RangeCondition translateFilter(const ExpressionPtr& filter, Operands& operands) {
  return Translator(operands).translate(filter, true);
}
}  // namespace stoa
