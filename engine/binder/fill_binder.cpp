// Binds WITH FILL and INTERPOLATE.
#include <algorithm>
#include <cmath>
#include "engine/binder/binder.h"
#include "engine/binder/clause_binder.h"
#include "engine/binder/special_calls.h"
#include "engine/expressions/evaluator.h"

namespace stoa {
namespace {
constexpr ErrorCode kInvalid = ErrorCode::INVALID_WITH_FILL_EXPRESSION;

/// Whether the integer that stands for a value of `type` fits it.
bool fits(Int128 number, const DataType& type) {
  if (type.isDecimal()) return number > -powerOfTen(type.precision()) && number < powerOfTen(type.precision());
  const Int128 values = Int128{1} << (8 * widthOf(type.physical()));
  const bool is_signed = type.isSignedInteger() || type.id() == TypeId::Date32 || type.id() == TypeId::DateTime64;
  return is_signed ? number >= -values / 2 && number < values / 2 : number >= 0 && number < values;
}

/// The parts of one key's WITH FILL.
class FillBinder {
 public:
  FillBinder(const DataType& type, bool descending, ExpressionBinder& binder)
      : type_(type.plain()), descending_(descending), binder_(binder) {
    if (!type_.isNumber() && !type_.isDecimal() && !type_.isDateOrTime()) {
      throw Error(kInvalid, "WITH FILL needs a key that is a number, a date or a time, not {}", type.name());
    }
  }

  Value bound(const ast::ExprPtr& written, std::string_view part) const {
    if (!written) return {};
    const ExpressionPtr value = constant(*written, part);
    const bool is_alike = (type_.isDate() && value->type.isDate()) || (type_.isTime() && value->type.isTime());
    if (is_alike) return toConstant(makeCast(value, type_, binder_.functions()))->value;
    Value number = amount(value, part);
    // A TO beyond the type's end stops there.
    if (!type_.isFloat() && !fits(number.as<Int128>(), type_) && (part == "FROM" || number < Value(0))) {
      throw Error(kInvalid, "WITH FILL {} {} does not fit {}", part, toString(*value), type_.name());
    }
    return number;
  }

  FillKey::Step step(const ast::ExprPtr& written, std::string_view part) const {
    const ExpressionPtr size = written ? constant(*written, part) : makeLiteral(Value(descending_ ? -1 : 1));
    const bool is_interval = size->type.id() == TypeId::Interval;
    const Value distance = is_interval ? size->value : amount(size, part);
    if (descending_ ? distance >= Value(0) : distance <= Value(0)) {
      throw Error(kInvalid, "WITH FILL {} must be {} 0 for this direction", part, descending_ ? "below" : "above");
    }
    if (is_interval) return addInterval(size);
    if (type_.isFloat()) return [by = distance.as<Float64>()](const Value& at) { return Value(at.as<Float64>() + by); };
    return [by = distance.as<Int128>(), type = type_](const Value& at) {
      Int128 next = 0;
      return __builtin_add_overflow(at.as<Int128>(), by, &next) || !fits(next, type) ? Value() : Value(next);
    };
  }

 private:
  ExpressionPtr constant(const ast::Expr& written, std::string_view part) const {
    const ExpressionPtr bound = binder_.bind(written);
    const Value value = columnsOf(*bound).empty() ? toConstant(bound)->value : Value();
    if (!value.isNumber() || value.isNaN()) {
      throw Error(kInvalid, "WITH FILL {} takes a constant number, date, time or interval, not {}", part,
                  toString(*bound));
    }
    return makeConstant(value, bound->type.plain());
  }

  /// A number in the units in which the key is stored.
  Value amount(const ExpressionPtr& number, std::string_view part) const {
    const DataType& given = number->type;
    const bool has_fractions = type_.isFloat() || type_.isDecimal() || type_.id() == TypeId::DateTime64;
    if (!given.isInteger() && !(has_fractions && (given.isFloat() || given.isDecimal()))) {
      throw Error(kInvalid, "WITH FILL {} has type {}, which does not suit a key of type {}", part, given.name(),
                  type_.name());
    }
    if (!has_fractions) return number->value;
    const FunctionContext& functions = binder_.functions();
    if (type_.isFloat()) return toConstant(makeCast(number, TypeId::Float64, functions))->value;
    // Through its text, so that 0.29 does not become 0.28999.
    const ExpressionPtr text = makeCast(number, TypeId::String, functions);
    return toConstant(makeCast(text, DataType::decimal(kMaxDecimalDigits, type_.scale()), functions))->value;
  }

  FillKey::Step addInterval(const ExpressionPtr& interval) const {
    if (!type_.isDateOrTime() || (type_.isDate() && interval->type.intervalUnit() < IntervalUnit::Day)) {
      throw Error(kInvalid, "WITH FILL cannot add an {} to a key of type {}", interval->type.name(), type_.name());
    }
    const FunctionContext& functions = binder_.functions();
    const ColumnId column = 0;
    const ExpressionPtr sum = makeCall("plus", {makeColumn(column, "key", type_), interval}, functions);
    const ExpressionPtr next = makeCast(sum, type_, functions);
    return [evaluator = Evaluator({&next, 1}, {&column, 1}), type = type_](const Value& at) {
      return evaluator.evaluate({{Vector::fromValues(type, {&at, 1})}, 1}).columns[0].valueAt(0);
    };
  }

  const DataType type_;
  const bool descending_;
  ExpressionBinder& binder_;
};
}  // namespace

FillKey ClauseBinder::bindFill(const ast::OrderKey& key, const DataType& type) const {
  const ast::OrderKey::Fill& fill = *key.fill;
  const FillBinder parts(type, key.descending, binder);
  FillKey bound{clauses.sort_keys.back().order, parts.bound(fill.from, "FROM"), parts.bound(fill.to, "TO"),
                parts.step(fill.step, "STEP")};
  if (fill.from && fill.to && (key.descending ? bound.from < bound.to : bound.to < bound.from)) {
    throw Error(kInvalid, "WITH FILL's TO comes before its FROM in this direction");
  }
  if (fill.staleness && fill.from) throw Error(kInvalid, "WITH FILL takes FROM or STALENESS, not both");
  if (fill.staleness) bound.staleness = parts.step(fill.staleness, "STALENESS");
  for (const SelectClauses::SortKey& earlier : clauses.sort_keys) {
    if (earlier.fill && sameExpression(*earlier.expression, *clauses.sort_keys.back().expression)) {
      throw Error(kInvalid, "WITH FILL stands twice after {}", toString(*earlier.expression));
    }
  }
  return bound;
}

void ClauseBinder::bindInterpolations(const Schema& header) const {
  const auto is_key = [this](size_t position) {
    const auto is_it = [&](const auto& key) { return sameExpression(*key.expression, *clauses.columns[position]); };
    return std::ranges::any_of(clauses.sort_keys, is_it);
  };
  for (ColumnId position = 0; select.interpolate->empty() && position < header.size(); ++position) {
    if (!is_key(position))
      clauses.interpolations.push_back({position, makeColumn(position, {}, header[position].type)});
  }
  SourceColumns previous_row = SourceColumns::byPosition(header);
  BindLimits limits;
  ExpressionBinder over_row(previous_row, binder.functions(), limits, nullptr);
  for (const ast::ExprPtr& named : select.with_aliases) {
    if (!previous_row.find(named->alias)) over_row.declareAliases(*named);
  }
  for (const auto& [name, value] : *select.interpolate) {
    const ColumnId position = bindExpression(*ast::makeIdentifier(name), header, binder.functions())->column;
    if (is_key(position)) throw Error(kInvalid, "Column `{}` cannot be both in ORDER BY and in INTERPOLATE", name);
    const ExpressionPtr computed = over_row.bind(*value);
    clauses.interpolations.push_back({position, makeCast(computed, header[position].type, binder.functions())});
  }
}
}  // namespace stoa
