// Arithmetic along an array of numbers: running sums, differences, products, norms and distances.
#include <algorithm>
#include <cmath>
#include "common/types/supertype.h"
#include "common/vectors/vector_ops.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/lambdas/array_map.h"
#include "engine/functions/nested/lists.h"
#include "engine/functions/nested/tuples.h"

namespace stoa {
namespace {
DataType numberType(const Call& call, size_t index,
                    std::string_view takes = "an Array of numbers that cannot be NULL") {
  const DataType element = elementType(call, index, takes);
  call.expectTypes(!element.isNullable() && (element.isNumber() || element.isDecimal()), takes);
  return element.plain();
}

enum class Running : UInt8 { Sum, NonNegativeSum, Difference };

/// Integers are computed `Unsigned`, so that they wrap around.
template <class T, class Unsigned = T>
Vector runAlong(const Vector& lists, Running running) {
  const Vector packed = packLists(lists);
  const auto* values = elementsOf(packed).data<Unsigned>();
  Buffer<T> results(elementsOf(packed).size());
  for (const ListRef list : packed.span<ListRef>()) {
    T result = 0;
    for (size_t at = list.offset; at < list.offset + list.size; ++at) {
      if (running != Running::Difference) {
        result = static_cast<T>(static_cast<Unsigned>(result) + values[at]);
      } else if (at > list.offset) {
        result = static_cast<T>(values[at] - values[at - 1]);
      }
      if (running == Running::NonNegativeSum) result = std::max<T>(result, 0);
      results[at] = result;
    }
  }
  return withElements(packed, Vector::flat(std::move(results)));
}

BoundFunction bindRunning(const DataType& element, Running running) {
  const auto run = dispatchFixedWidth(element.physical(), []<class T> {
    if constexpr (std::is_floating_point_v<T> || sizeof(T) == 1) {
      return runAlong<Float64>;
    } else if constexpr (WideInteger<T>) {
      return runAlong<Int128, UInt128>;
    } else {
      return runAlong<T, std::make_unsigned_t<T>>;
    }
  });
  return {DataType::array(element), [=](Vectors arguments, size_t /*rows*/) { return run(arguments[0], running); }};
}

FunctionBinder runningSum(Running running) {
  return [running](Call& call) {
    call.expectCount(1);
    const DataType sum = sumType(numberType(call, 0));
    call.convert(0, DataType::array(sum));
    return bindRunning(sum, running);
  };
}

BoundFunction bindDifference(Call& call) {
  call.expectCount(1);
  DataType element = elementType(call, 0);
  if (element.isNullable() || !element.isDateOrTime()) element = numberType(call, 0);
  if (element.id() == TypeId::DateTime64)
    return bindRunning(DataType::decimal(18, element.scale()), Running::Difference);
  if (!element.isDecimal())
    element = element.isFloat() ? TypeId::Float64 : integerType(true, 2 * widthOf(element.physical()));
  call.convert(0, DataType::array(element));
  return bindRunning(element, Running::Difference);
}

Vector products(Vectors arguments, size_t /*rows*/) {
  const auto* values = elementsOf(arguments[0]).data<Float64>();
  Buffer<Float64> results;
  for (const ListRef list : arguments[0].span<ListRef>()) {
    Float64 product = list.size == 0 ? 0 : 1;
    for (size_t i = 0; i < list.size; ++i) product *= values[list.offset + i];
    results.append(product);
  }
  return Vector::flat(std::move(results));
}

BoundFunction bindProduct(Call& call) {
  call.expectCount(1);
  numberType(call, 0);
  call.convert(0, DataType::array(TypeId::Float64));
  return {TypeId::Float64, products};
}

enum class Measure : UInt8 { L1, L2, L2Squared, Linf, Lp, Cosine, Dot };

/// Between `left` and `right`, or between `left` and the origin if `right` is null.
template <class T>
T measure(Measure kind, const T* left, const T* right, size_t size, Float64 power) {
  const auto gap = [=](size_t i) { return std::abs(right ? left[i] - right[i] : left[i]); };
  const auto sum = [=](const auto& term) {
    T total = 0;
    for (size_t i = 0; i < size; ++i) total += term(i);
    return total;
  };
  const auto dot = [&](const T* one, const T* other) { return sum([=](size_t i) { return one[i] * other[i]; }); };
  if (kind == Measure::Dot) return dot(left, right);
  if (kind == Measure::Cosine) return 1 - dot(left, right) / std::sqrt(dot(left, left) * dot(right, right));
  if (kind == Measure::L1) return sum(gap);
  if (kind == Measure::Lp) return std::pow(sum([&](size_t i) { return std::pow(gap(i), power); }), 1 / power);
  if (kind == Measure::Linf) {
    T widest = 0;
    for (size_t i = 0; i < size; ++i) widest = std::fmax(widest, gap(i));
    return widest;
  }
  const T squares = sum([&](size_t i) { return gap(i) * gap(i); });
  return kind == Measure::L2 ? std::sqrt(squares) : squares;
}

template <class T>
Vector measureRows(Vectors points, size_t rows, Measure kind, Float64 power) {
  Buffer<T> results(rows);
  for (size_t row = 0; row < rows; ++row) {
    const ListRef left = Reader<ListRef>(points[0])[row];
    const ListRef right = Reader<ListRef>(points.back())[row];
    checkSameSize(left, right);
    const T* other = points.size() == 1 ? nullptr : elementsOf(points[1]).data<T>() + right.offset;
    results[row] = measure(kind, elementsOf(points[0]).data<T>() + left.offset, other, left.size, power);
  }
  return Vector::flat(std::move(results));
}

Float64 powerArgument(const Call& call, size_t index) {
  call.expectTypes(call.type(index).isNumber(), "a number as its last argument");
  const auto power = call.constant(index).as<Float64>();
  if (power >= 1 && std::isfinite(power)) return power;
  throw Error(ErrorCode::ARGUMENT_OUT_OF_BOUND, "The p of function {} must be finite and at least 1", call.name());
}

BoundFunction bindMeasure(Call& call, Measure kind, size_t points) {
  call.expectCount(kind == Measure::Lp ? points + 1 : points);
  const Float64 power = kind == Measure::Lp ? powerArgument(call, points) : 0;
  std::vector<DataType> types;
  for (size_t i = 0; i < points; ++i) {
    if (call.type(i).id() == TypeId::Tuple) {
      std::vector<ExpressionPtr> fields = fieldsOf(call, call[i]);
      for (ExpressionPtr& field : fields) field = call.make("toFloat64", {field});
      call.arguments()[i] = call.make("array", std::move(fields));
    }
    types.push_back(numberType(call, i, "Arrays or Tuples of numbers that cannot be NULL"));
  }
  const bool narrow =
      findSupertype(types) == DataType(TypeId::Float32) && (kind != Measure::Dot || types[0] == types[1]);
  const DataType result = narrow ? TypeId::Float32 : TypeId::Float64;
  for (size_t i = 0; i < points; ++i) call.convert(i, DataType::array(result));
  const auto run = narrow ? measureRows<Float32> : measureRows<Float64>;
  return {result, [=](Vectors in, size_t rows) { return run(in.first(points), rows, kind, power); }, points > 1};
}

FunctionBinder measuring(Measure kind, size_t points) {
  return [=](Call& call) { return bindMeasure(call, kind, points); };
}

FunctionBinder normalizing(const std::string& norm) {
  return [norm](Call& call) {
    const ExpressionPtr length = call.make(norm, call.arguments());
    if (call.type(0).id() == TypeId::Tuple) return call.make("tupleDivideByNumber", {call[0], length});
    return makeCast(call.make("divide", {call[0], length}), DataType::array(length->type), call.context());
  };
}

Binding bindDotProduct(Call& call) {
  constexpr std::string_view kTakes = "two Arrays or two Tuples of numbers";
  call.expectCount(2);
  if (call.type(0).id() == TypeId::Tuple) return sumOfFields(call, call.make("tupleMultiply", call.arguments()));
  if (numberType(call, 0, kTakes).isFloat() || numberType(call, 1, kTakes).isFloat()) {
    return bindMeasure(call, Measure::Dot, 2);
  }
  const auto multiply = [&](Expressions pair) { return call.make("multiply", {pair[0], pair[1]}); };
  return call.make("arraySum", {mapElements(call, call.arguments(), multiply)});
}

void registerMetric(FunctionRegistry& registry, Measure kind, const std::string& name, std::string_view what) {
  const std::string norm = name + "Norm";
  registry.add(norm, fmt::format("For an array or tuple of numbers, {}.", what), measuring(kind, 1))
      .alias("norm" + name)
      .anyCase();
  registry
      .add(name + "Distance", fmt::format("{} of the difference of two arrays or tuples.", norm), measuring(kind, 2))
      .alias("distance" + name)
      .anyCase();
  if (kind == Measure::L2Squared) return;
  registry.add(name + "Normalize", fmt::format("An array or tuple divided by its {}.", norm), normalizing(norm))
      .alias("normalize" + name)
      .anyCase();
}
}  // namespace

void registerArrayMaths(FunctionRegistry& registry) {
  registry.add("arrayCumSum", "The running sums of the elements.", runningSum(Running::Sum));
  registry.add("arrayCumSumNonNegative", "The running sums, going on from 0 wherever one would be negative.",
               runningSum(Running::NonNegativeSum));
  registry.add("arrayDifference", "Each element less the one before, and 0 for the first.", bindDifference);
  registry.add("arrayProduct", "The product of the elements, or 0 if there are none.", bindProduct);
  registry.add("dotProduct", "The sum of the products of two arrays' or tuples' elements.", bindDotProduct)
      .alias("arrayDotProduct")
      .alias("scalarProduct")
      .anyCase();
  registry.add("cosineDistance", "1 less the cosine of the angle between two arrays or tuples.",
               measuring(Measure::Cosine, 2));
  registerMetric(registry, Measure::L1, "L1", "the sum of their magnitudes");
  registerMetric(registry, Measure::L2, "L2", "the square root of the sum of their squares");
  registerMetric(registry, Measure::L2Squared, "L2Squared", "the sum of their squares");
  registerMetric(registry, Measure::Linf, "Linf", "the largest magnitude");
  registerMetric(registry, Measure::Lp, "Lp",
                 "and a constant p, the p-th root of the sum of their magnitudes' p-th powers");
}
}  // namespace stoa
