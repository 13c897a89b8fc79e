// Sorts numbers into buckets: by a list of bounds, by powers of two, or by equal widths.
#include <algorithm>
#include <bit>
#include <cmath>
#include "common/types/supertype.h"
#include "engine/functions/casts/number_vectors.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
/// The last of the sorted `bounds` that the first argument reaches, else the first.
ExpressionPtr lastReached(const Call& call, const Value::List& bounds, const DataType& type) {
  if (bounds.size() == 1) return makeConstant(bounds[0], type);
  std::vector<ExpressionPtr> cases;
  for (size_t i = 1; i < bounds.size(); ++i) {
    cases.insert(cases.end(),
                 {call.make("less", {call[0], makeConstant(bounds[i], type)}), makeConstant(bounds[i - 1], type)});
  }
  cases.push_back(makeConstant(bounds.back(), type));
  return call.make("multiIf", std::move(cases));
}

ExpressionPtr keepingNull(const Call& call, const ExpressionPtr& result) {
  return call[0]->type.isNullable() ? call.make("if", {call.make("isNull", {call[0]}), makeLiteral(Value()), result})
                                    : result;
}

ExpressionPtr bindRoundDown(Call& call) {
  constexpr std::string_view kTakes = "a number and a constant array of numbers that is not empty";
  call.expectCount(2);
  call.expectTypes(call.type(1).id() == TypeId::Array && !call.constant(1).list().empty(), kTakes);
  const DataType types[] = {call.type(0), call.type(1).children()[0]};
  const DataType type = supertype(types);
  call.expectTypes((type.isNumber() || type.isDecimal()) && !type.isNullable(), kTakes);
  call.convert(1, DataType::array(type));
  Value::List bounds = call.constant(1).list();
  std::sort(bounds.begin(), bounds.end());
  const ExpressionPtr reached = lastReached(call, bounds, type);
  return keepingNull(call,
                     types[0].isFloat() ? call.make("if", {call.make("isNaN", {call[0]}), call[0], reached}) : reached);
}

UInt8 roundAge(Float64 age) noexcept {
  if (age < 18) return age < 1 ? 0 : 17;
  return age < 25 ? 18 : age < 35 ? 25 : age < 45 ? 35 : age < 55 ? 45 : 55;
}

UInt16 roundDuration(Float64 seconds) noexcept {
  static constexpr UInt16 kBounds[] = {0, 1, 10, 30, 60, 120, 180, 240, 300, 600, 1200, 1800, 3600, 7200, 18000, 36000};
  return *(std::upper_bound(kBounds + 1, std::end(kBounds), seconds) - 1);
}

BoundFunction bindRoundToExp2(Call& call) {
  call.expectCount(1);
  call.expectTypes(call.type(0).isNumber(), "a number");
  return {call.type(0), dispatchNumber(call.type(0).physical(), []<class T> {
            return kernelOf([](T x) -> T {
              if constexpr (std::is_integral_v<T>) {
                return x <= 0 ? 0 : std::bit_floor(static_cast<UInt64>(x));
              } else {
                return std::isnormal(x) ? std::copysign(std::ldexp(T{1}, std::ilogb(x)), x) : x;
              }
            });
          })};
}

UInt64 widthBucket(Float64 value, Float64 low, Float64 high, Float64 count) {
  if (count < 1 || std::isnan(value) || !std::isfinite(low) || !std::isfinite(high)) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "widthBucket needs a number, finite bounds and at least one bucket");
  }
  if (value < low || low >= high) return 0;
  return static_cast<UInt64>(std::min(value >= high ? count + 1 : count * ((value - low) / (high - low)) + 1, 0x1p63));
}

BoundFunction bindWidthBucket(Call& call) {
  call.expectCount(4);
  call.expectTypes(call.type(3).isInteger() && !call.type(3).isSignedInteger(),
                   "a number, two bounds and an unsigned count");
  const DataType result = integerType(false, std::max<size_t>(2, widthOf(call.type(3).physical())));
  const Kernel buckets = vectorize<widthBucket>()(call).kernel;
  return {result, [=](Vectors in, size_t rows) { return convertNumbers(buckets(in, rows), result.physical()); }, true};
}
}  // namespace

void registerBuckets(FunctionRegistry& registry) {
  registry.add("roundDown", "The greatest element of an array that is at most the number, else the least.",
               bindRoundDown);
  registry.add("roundAge", "An age rounded to 0, 17, 18, 25, 35, 45 or 55.", vectorize<roundAge>());
  registry.add("roundDuration", "Seconds rounded down to a usual duration, up to 36000.", vectorize<roundDuration>());
  registry.add("roundToExp2", "A number rounded toward zero to a power of two.", bindRoundToExp2);
  registry
      .add("widthBucket", "Which of so many equal buckets between two bounds a number is in, from 1.", bindWidthBucket)
      .alias("width_bucket")
      .anyCase();
}
}  // namespace stoa
