// Quantiles. All of them keep every value, so the ones that ClickHouse takes from a sample are exact here.
#include <algorithm>
#include <cmath>
#include "common/types/value.h"
#include "common/vectors/sorting.h"
#include "common/vectors/vector_ops.h"
#include "engine/aggregates/adapters.h"
#include "engine/aggregates/collections.h"

namespace stoa {
namespace {
/// Where the quantile at `level` lies among `count` sorted values. A fraction means: between two of them.
using Position = Float64 (*)(Float64 level, Float64 count);

Float64 interpolated(Float64 level, Float64 count) { return level * (count - 1); }
Float64 exact(Float64 level, Float64 count) { return std::min(std::floor(level * count), count - 1); }
Float64 exactLow(Float64 level, Float64 count) {
  return level == 0.5 ? std::floor((count - 1) / 2) : exact(level, count);
}

struct Quantiles {
  std::vector<Float64> levels;
  Position position_of;
  bool nan_if_empty;
};

/// Reorders `values`, which is not empty.
template <class T>
T valueAt(std::span<T> values, Float64 position) {
  const auto below = values.begin() + static_cast<ptrdiff_t>(position);
  std::nth_element(values.begin(), below, values.end());
  if constexpr (std::is_floating_point_v<T>) {
    const Float64 fraction = position - std::floor(position);
    if (fraction > 0) return *below * (1 - fraction) + *std::min_element(below + 1, values.end()) * fraction;
  }
  return *below;
}

/// The value of each list at each level, leaving out NaNs.
template <class T>
Vector pick(const Quantiles& quantiles, std::span<const ListRef> lists, const Vector& elements) {
  const T of_nothing = quantiles.nan_if_empty ? std::numeric_limits<T>::quiet_NaN() : 0;
  Buffer<T> results;
  Buffer<T> values;
  for (const ListRef list : lists) {
    values.clear();
    for (const T value : elements.span<T>().subspan(list.offset, list.size)) {
      if (!std::isnan(value)) values.append(value);
    }
    for (const Float64 level : quantiles.levels) {
      const Float64 position = quantiles.position_of(level, static_cast<Float64>(values.size()));
      results.append(values.empty() ? of_nothing : valueAt<T>(values, position));
    }
  }
  return Vector::flat(std::move(results));
}

/// 64-bit integers are selected as they are. Float64 holds all other numbers exactly.
Vector pickAs(PhysicalType result, const Quantiles& quantiles, const Vector& lists) {
  const Vector& elements = lists.children()[0];
  if (result == PhysicalType::UInt64) return pick<UInt64>(quantiles, lists.span<ListRef>(), elements);
  if (result == PhysicalType::Int64) return pick<Int64>(quantiles, lists.span<ListRef>(), elements);
  return fromFloat64(pick<Float64>(quantiles, lists.span<ListRef>(), asFloat64(elements)), result);
}

std::vector<Float64> levelsOf(const AggregateCall& call) {
  std::vector<Float64> levels;
  for (const Value& parameter : call.parameters) {
    if (!parameter.isNumber())
      throw Error(ErrorCode::CANNOT_CONVERT_TYPE, "The levels of {} must be numbers", call.name);
    const auto level = parameter.as<Float64>();
    if (std::isnan(level) || level < 0 || level > 1) {
      throw Error(ErrorCode::PARAMETER_OUT_OF_BOUND, "Level {} of {} is not between 0 and 1", level, call.name);
    }
    levels.push_back(level);
  }
  if (levels.empty()) levels.push_back(0.5);
  return levels;
}

TypedAggregate bindQuantiles(const AggregateCall& call, Position position_of, bool as_array) {
  const DataType& type = call.arguments[0];
  call.require(type.isNumber() || type.isDateOrTime(), 0, "a number, date or time");
  const DataType result = position_of == interpolated && type.isNumber() ? TypeId::Float64 : type;
  // Of no values, ClickHouse's arrays of exact quantiles hold zeros even for floats.
  const Quantiles quantiles{levelsOf(call), position_of,
                            result.isFloat() && (!as_array || position_of == interpolated)};
  const auto finish = [=](const Vector& values) {
    Vector picked = pickAs(result.physical(), quantiles, values);
    if (!as_array) return picked;
    Buffer<ListRef> lists;
    const auto length = static_cast<UInt32>(quantiles.levels.size());
    for (UInt32 row = 0; row < values.size(); ++row) lists.append({row * length, length});
    return Vector::list(std::move(lists), picked);
  };
  return {convertResult(collectValues(type), finish), as_array ? DataType::array(result) : result};
}

/// The least value of a list of (value, weight) at which the weights so far reach `level` of them all; NULL if none.
Value weightedQuantile(const Vector& pairs, Float64 level) {
  const SortColumn values{pairs.children()[0]};
  const Vector as_floats = asFloat64(values.values);
  const Vector weights = asFloat64(pairs.children()[1]);
  Selection order;
  Float64 total = 0;
  for (const UInt32 row : sortRows({&values, 1}, pairs.size())) {
    if (std::isnan(as_floats.data<Float64>()[row])) continue;
    order.append(row);
    total += weights.data<Float64>()[row];
  }
  Float64 so_far = 0;
  for (const UInt32 row : order) {
    so_far += weights.data<Float64>()[row];
    if (so_far >= std::ceil(total * level)) return values.values.valueAt(row);
  }
  return {};
}

TypedAggregate bindWeighted(const AggregateCall& call) {
  const DataType& type = call.arguments[0];
  call.require(type.isNumber() || type.isDateOrTime(), 0, "a number, date or time");
  call.require(call.arguments[1].isInteger() && !call.arguments[1].isSignedInteger(), 1, "an unsigned integer");
  const auto finish = [type, level = levelsOf(call)[0]](const Vector& lists) {
    Value::List results;
    for (const ListRef list : lists.span<ListRef>()) {
      const Value found = weightedQuantile(lists.children()[0].slice(list.offset, list.size), level);
      results.push_back(!found.isNull() ? found : type.isFloat() ? Value(NAN) : Value(0));
    }
    return Vector::fromValues(type, results);
  };
  return {convertResult(packArguments(collectValues(DataType::tuple(call.arguments))), finish), type};
}

/// Adds quantileX, quantilesX and medianX.
void addFamily(AggregateRegistry& registry, const std::string& suffix, const std::string& help, Position position_of) {
  registry.add({.name = "quantile" + suffix,
                .help = "The quantile at the level given as a parameter, by default 0.5. " + help,
                .bind = [=](const AggregateCall& call) { return bindQuantiles(call, position_of, false); },
                .max_parameters = 1});
  registry.add({.name = "quantiles" + suffix,
                .help = "An array of the quantiles at the levels given as parameters. " + help,
                .bind = [=](const AggregateCall& call) { return bindQuantiles(call, position_of, true); },
                .min_parameters = 1,
                .max_parameters = AggregateDefinition::kAny});
  registry.addAlias("median" + suffix, "quantile" + suffix);
}
}  // namespace

void registerQuantiles(AggregateRegistry& registry) {
  addFamily(registry, "", "Interpolates between two values.", interpolated);
  addFamily(registry, "Exact", "Picks one of the values.", exact);
  addFamily(registry, "ExactLow", "Picks one of the values; of two in the middle, the lower.", exactLow);
  addFamily(registry, "ExactHigh", "Picks one of the values; of two in the middle, the higher.", exact);
  registry.add({.name = "quantileExactWeighted",
                .help = "quantileExact of the first argument, where each value counts as often as the second says.",
                .bind = bindWeighted,
                .min_arguments = 2,
                .max_arguments = 2,
                .max_parameters = 1});
  registry.addAlias("medianExactWeighted", "quantileExactWeighted");
}
}  // namespace stoa
