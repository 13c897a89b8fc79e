// The six comparisons. They are exact across signedness and floats, and NaN is neither below, at nor above anything.
#include <cmath>
#include "common/simd/compare.h"
#include "common/types/decimal.h"
#include "common/types/enum_names.h"
#include "common/types/supertype.h"
#include "common/vectors/sorting.h"
#include "engine/expressions/masks.h"
#include "engine/functions/casts/conversion.h"
#include "engine/functions/conditions/constants.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/numbers/pairwise.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
/// A comparison is the orders of its operands that make it true.
struct Comparison {
  std::string_view name;
  bool less;
  bool equal;
  bool greater;

  bool isEquality() const { return less == greater; }
  bool holdsFor(int order) const { return order < 0 ? less : order == 0 ? equal : greater; }
};

constexpr Comparison kEquals = {"equals", false, true, false};
constexpr Comparison kNotEquals = {"notEquals", true, false, true};
constexpr Comparison kLess = {"less", true, false, false};
constexpr Comparison kGreater = {"greater", false, false, true};
constexpr Comparison kLessOrEquals = {"lessOrEquals", true, true, false};
constexpr Comparison kGreaterOrEquals = {"greaterOrEquals", false, true, true};

Comparison mirror(const Comparison& comparison) {
  if (comparison.isEquality()) return comparison;
  if (comparison.less) return comparison.equal ? kGreaterOrEquals : kGreater;
  return comparison.equal ? kLessOrEquals : kLess;
}

/// Every comparison with a constant is a test for being inside or outside a range.
template <class T>
void markAgainstNumber(const Comparison& comparison, std::span<const T> values, T constant, UInt8* marks) {
  using Limits = std::numeric_limits<T>;
  const T max = Limits::has_infinity ? Limits::infinity() : Limits::max();
  const T min = Limits::has_infinity ? -Limits::infinity() : Limits::min();
  if (comparison.isEquality()) return markInRange(values, constant, constant, !comparison.equal, marks);
  const T end = comparison.less ? min : max;
  if (!comparison.equal) {
    if (constant == end) return static_cast<void>(std::fill_n(marks, values.size(), 0));
    if constexpr (std::is_floating_point_v<T>) {
      constant = std::nextafter(constant, end);
    } else {
      constant += comparison.less ? -1 : 1;
    }
  }
  markInRange(values, comparison.less ? min : constant, comparison.less ? constant : max, false, marks);
}

template <class T>
Vector compareNumbers(const Comparison& comparison, const Vector& left, const Vector& right) {
  if (right.isConstant()) {
    Mask marks(left.size());
    markAgainstNumber(comparison, left.span<T>(), *right.values().data<T>(), marks.data());
    return Vector::flat(std::move(marks));
  }
  if (comparison.isEquality()) {
    return pairwise<T, UInt8>(left, right,
                              [equal = comparison.equal](T one, T other) { return (one == other) == equal; });
  }
  return pairwise<T, UInt8>(comparison.less ? left : right, comparison.less ? right : left,
                            [equal = comparison.equal](T one, T other) { return equal ? one <= other : one < other; });
}

Vector compareStrings(const Comparison& comparison, Vectors arguments, size_t rows) {
  const bool equal = comparison.equal;
  if (!comparison.isEquality()) {
    return mapRows(arguments, rows, [comparison](std::string_view left, std::string_view right) -> UInt8 {
      return comparison.holdsFor(left.compare(right));
    });
  }
  if (arguments[1].isConstant() && arguments[1].values().data<std::string_view>()->empty()) {
    return mapRows(arguments, rows, [equal](std::string_view text) -> UInt8 { return text.empty() == equal; });
  }
  return mapRows(arguments, rows,
                 [equal](std::string_view left, std::string_view right) -> UInt8 { return (left == right) == equal; });
}

/// For the pairs of UInt64, Int64 and Float64, which no number type holds both of.
Vector compareMixedNumbers(const Comparison& comparison, const Vector& left, const Vector& right) {
  const auto read = [](const Vector& vector, size_t row) -> long double {
    if (vector.type() == PhysicalType::Float64) return Reader<Float64>(vector)[row];
    if (vector.type() == PhysicalType::Int64) return Reader<Int64>(vector)[row];
    return Reader<UInt64>(vector)[row];
  };
  Mask marks(left.size());
  for (size_t row = 0; row < marks.size(); ++row) {
    const std::partial_ordering order = read(left, row) <=> read(right, row);
    marks[row] = (comparison.less && order < 0) || (comparison.equal && order == 0) ||
                 (comparison.greater && order > 0) || (comparison.less && comparison.greater && order != 0);
  }
  return Vector::flat(std::move(marks));
}

Vector compare(const Comparison& comparison, Vectors arguments, size_t rows) {
  const Vector& left = arguments[0];
  const Vector& right = arguments[1];
  if (left.type() == PhysicalType::String) return compareStrings(comparison, arguments, rows);
  if (left.type() != right.type()) return compareMixedNumbers(comparison, left, right);
  if (isNumber(left.type())) {
    return dispatchNumber(left.type(), [&]<class T> { return compareNumbers<T>(comparison, left, right); });
  }
  if (isWide(left.type())) {
    const UInt128 sign = left.type() == PhysicalType::Int128 ? UInt128{1} << 127 : 0;
    return pairwise<UInt128, UInt8>(left, right, [=](UInt128 one, UInt128 other) {
      return comparison.holdsFor(one == other ? 0 : (one ^ sign) < (other ^ sign) ? -1 : 1);
    });
  }
  Mask marks(rows);
  for (size_t row = 0; row < rows; ++row) marks[row] = comparison.holdsFor(compareRows(left, row, right, row));
  return Vector::flat(std::move(marks));
}

BoundFunction comparisonFunction(const Comparison& comparison) {
  return {TypeId::UInt8, [comparison](Vectors arguments, size_t rows) { return compare(comparison, arguments, rows); }};
}

/// A comparison whose outcome is the same for every value of its left side, but is still NULL for NULL.
ExpressionPtr foregone(const Call& call, bool outcome) {
  if (!call[0]->type.isNullable()) return makeConstant(Value(outcome), TypeId::UInt8);
  const DataType type = call.type(0);
  if (type.isFloat())
    return call.make((outcome ? kNotEquals : kEquals).name, {call[0], makeConstant(Value(NAN), type)});
  const Value min = Value(integerLimits(type.physical()).first);
  return call.make((outcome ? kGreaterOrEquals : kLess).name, {call[0], makeConstant(min, type)});
}

/// The left side has a fixed width, and stays as it is.
Binding bindAgainstConstant(const Comparison& comparison, Call& call) {
  const DataType type = call.type(0);
  const Value& given = call.constant(1);
  if (given.isNull()) return makeConstant(Value(), DataType(TypeId::UInt8).withNullable());
  if (type.isEnum() && call.type(1).isString() && comparison.isEquality() && !EnumNames(type).find(given.string())) {
    return foregone(call, !comparison.equal);
  }
  const Neighbours nearest = neighboursIn(type, given, call.type(1), call.context());
  if (nearest.ambiguous()) {
    for (const size_t i : {0, 1}) call.convert(i, TypeId::Float64);
    return comparisonFunction(comparison);
  }
  const std::optional<Value>& bound = comparison.less ? nearest.below : nearest.above;
  if (bound && nearest.exact()) {
    call.arguments()[1] = makeConstant(*bound, type.withNullable(call[1]->type.isNullable()));
    return comparisonFunction(comparison);
  }
  if (comparison.isEquality()) return foregone(call, !comparison.equal);
  if (!bound) return foregone(call, false);
  return call.make((comparison.less ? kLessOrEquals : kGreaterOrEquals).name, {call[0], makeConstant(*bound, type)});
}

/// Compares fields `begin` to `end` of two tuples. Halving the range keeps the tree shallow.
ExpressionPtr compareFields(const Comparison& comparison, const Call& call, size_t begin, size_t end) {
  if (end - begin == 1) {
    const ExpressionPtr index = makeLiteral(Value(end));
    return call.make(comparison.name,
                     {call.make("tupleElement", {call[0], index}), call.make("tupleElement", {call[1], index})});
  }
  const size_t middle = (begin + end) / 2;
  const ExpressionPtr rest = compareFields(comparison, call, middle, end);
  if (comparison.isEquality()) {
    return call.make(comparison.equal ? "and" : "or", {compareFields(comparison, call, begin, middle), rest});
  }
  return call.make("or", {compareFields(comparison.less ? kLess : kGreater, call, begin, middle),
                          call.make("and", {compareFields(kEquals, call, begin, middle), rest})});
}

ExpressionPtr compareTuples(const Comparison& comparison, const Call& call) {
  const size_t size = call.type(0).children().size();
  call.expectTypes(size == call.type(1).children().size(), "tuples of one size");
  return size == 0 ? makeConstant(Value(comparison.equal), TypeId::UInt8) : compareFields(comparison, call, 0, size);
}

/// The padding of a FixedString counts for nothing, and neither do zero bytes at the end of what it is compared with.
BoundFunction bindPadded(const Comparison& comparison, Call& call) {
  const DataType left = call.type(0);
  if (!left.isString() && call.isConstant(1) && !call.constant(1).isNull()) {
    std::string text(withoutPadding(call.constant(1).string()));
    const DataType type = text.size() <= left.length() ? left : TypeId::String;
    if (type == left) text.resize(left.length());
    call.arguments()[1] = makeConstant(Value(text), type.withNullable(call[1]->type.isNullable()));
  }
  if (left == call.type(1)) return comparisonFunction(comparison);
  for (const size_t i : {0, 1}) {
    if (!call.isConstant(i)) call.convert(i, TypeId::String);
  }
  return {TypeId::UInt8, kernelOf([comparison](std::string_view one, std::string_view other) -> UInt8 {
            return comparison.holdsFor(withoutPadding(one).compare(withoutPadding(other)));
          })};
}

/// To one scale, and to a width at which that cannot overflow unless 38 digits are too few.
void convertScaled(Call& call) {
  const DataType left = call.type(0);
  const DataType right = call.type(1);
  if (left.physical() == right.physical() && left.scale() == right.scale()) return;
  const int scale = std::max(left.scale(), right.scale());
  const auto fits_64_bits = [scale](const DataType& type) {
    return widthOf(type) <= 4 ? scale - type.scale() < 9
                              : type.physical() == PhysicalType::Int64 && type.scale() == scale;
  };
  const PhysicalType width = fits_64_bits(left) && fits_64_bits(right) ? PhysicalType::Int64 : PhysicalType::Int128;
  const DataType shared = left.isFloat() || right.isFloat() ? TypeId::Float64 : widestDecimal(width, scale);
  for (const size_t i : {0, 1}) call.convert(i, shared);
}

void convertNumbers(Call& call) {
  const DataType left = call.type(0);
  const DataType right = call.type(1);
  if (left == right) return;
  if (left.isTime() && right.isTime() && (left.id() != right.id() || left.scale() != right.scale())) {
    call.convertAllToSupertype();
    return;
  }
  if (left.isDecimal() || right.isDecimal() || left.scale() != right.scale()) return convertScaled(call);
  const DataType types[] = {DataType::of(left.physical()), DataType::of(right.physical())};
  if (types[0] == types[1]) return;
  const std::optional<DataType> shared = findSupertype(types);
  for (const size_t i : {0, 1}) {
    call.convert(i, shared.value_or(types[i].isFloat() ? TypeId::Float64 : integerType(types[i].isSignedInteger(), 8)));
  }
}

/// Beside a time, a date is the start of its day in that time's zone. Beside an IPv6, an IPv4 is mapped.
void widenToKindOfOther(Call& call, size_t index) {
  const DataType own = call.type(index);
  const DataType other = call.type(1 - index);
  if (own.isDate() && other.isTime()) {
    const bool narrow = own.id() == TypeId::Date && other.id() == TypeId::DateTime;
    call.convert(index, narrow ? other : DataType::dateTime64(other.scale(), std::string(other.timeZone())));
  }
  if (own.id() == TypeId::IPv4 && other.id() == TypeId::IPv6) call.convert(index, other);
}

bool mayCompare(const DataType& left, const DataType& right) {
  if (left.isNested() != right.isNested() || (left.isDate() && right.isNumber()) ||
      (left.isNumber() && right.isDate())) {
    return false;
  }
  const auto is_open = [](const DataType& type) {
    return type.isStringOrFixedString() || type.isNested() || type.id() == TypeId::Nothing;
  };
  return is_open(left) || is_open(right) || left.id() == right.id() || compareAsNumbers(left, right);
}

Binding bindComparison(const Comparison& comparison, Call& call) {
  call.expectCount(2);
  const bool only_left_is_text = call.type(0).isStringOrFixedString() && !call.type(1).isStringOrFixedString();
  if (call.isConstant(0) && (!call.isConstant(1) || only_left_is_text)) {
    return call.make(mirror(comparison).name, {call[1], call[0]});
  }
  for (const size_t i : {0, 1}) widenToKindOfOther(call, i);
  const DataType left = call.type(0);
  const DataType right = call.type(1);
  if (left.id() == TypeId::Tuple && right.id() == TypeId::Tuple) return compareTuples(comparison, call);
  call.expectTypes(mayCompare(left, right), "two values of comparable types");
  if (left.isStringOrFixedString() && right.isStringOrFixedString() && left != right)
    return bindPadded(comparison, call);
  const bool as_numbers = compareAsNumbers(left, right);
  const bool reads_text = isFixedWidth(left.physical()) && right.isStringOrFixedString();
  if (call.isConstant(1) && (as_numbers || reads_text) && left.id() != TypeId::Nothing)
    return bindAgainstConstant(comparison, call);
  if (as_numbers) {
    convertNumbers(call);
  } else {
    call.convertAllToSupertype();
  }
  return comparisonFunction(comparison);
}
}  // namespace

void registerComparisons(FunctionRegistry& registry) {
  const auto add = [&](const Comparison& comparison, std::string_view help) {
    registry.add(comparison.name, help, [comparison](Call& call) { return bindComparison(comparison, call); });
  };
  add(kEquals, "Whether two values are equal: a = b. A constant string is read as the other side's type.");
  add(kNotEquals, "Whether two values differ: a != b.");
  add(kLess, "Whether the first value is below the second: a < b.");
  add(kGreater, "Whether the first value is above the second: a > b.");
  add(kLessOrEquals, "Whether the first value is at most the second: a <= b.");
  add(kGreaterOrEquals, "Whether the first value is at least the second: a >= b.");
}
}  // namespace stoa
