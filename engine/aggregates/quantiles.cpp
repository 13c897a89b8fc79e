// Quantiles. All of them keep every value, so the ones that ClickHouse takes from a sample are exact here.
#include <algorithm>
#include <cmath>
#include "common/types/value.h"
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

/// The value of each list at each level, leaving out NaNs. Reorders `elements`.
template <class T>
Buffer<T> pickQuantiles(std::span<const ListRef> lists, std::span<T> elements, std::span<const Float64> levels,
                        Position position_of) {
  Buffer<T> results;
  for (const ListRef list : lists) {
    T* const begin = elements.data() + list.offset;
    T* const end = std::remove_if(begin, begin + list.size, [](T value) { return std::isnan(value); });
    for (const Float64 level : levels) {
      if (begin == end) {
        results.append(std::numeric_limits<T>::quiet_NaN());  // 0 for integers.
        continue;
      }
      const Float64 position = position_of(level, static_cast<Float64>(end - begin));
      T* const below = begin + static_cast<size_t>(position);
      std::nth_element(begin, below, end);
      const Float64 fraction = position - std::floor(position);
      results.append(fraction == 0
                         ? *below
                         : static_cast<T>(static_cast<Float64>(*below) * (1 - fraction) +
                                          static_cast<Float64>(*std::min_element(below + 1, end)) * fraction));
    }
  }
  return results;
}

/// 64-bit integers are selected as they are. Float64 holds all other numbers exactly.
Vector quantilesOf(const Vector& lists, std::span<const Float64> levels, Position position_of, PhysicalType result) {
  const auto pick = [&]<class T>(const Vector& elements) {
    Buffer<T> scratch;
    scratch.append(elements.span<T>());
    return pickQuantiles<T>(lists.span<ListRef>(), scratch, levels, position_of);
  };
  const Vector& elements = lists.children()[0];
  if (result == PhysicalType::UInt64) return Vector::flat(pick.operator()<UInt64>(elements));
  if (result == PhysicalType::Int64) return Vector::flat(pick.operator()<Int64>(elements));
  Buffer<Float64> picked = pick.operator()<Float64>(asFloat64(elements));
  if (isInteger(result)) std::ranges::replace_if(picked, [](Float64 value) { return std::isnan(value); }, 0);
  return fromFloat64(Vector::flat(std::move(picked)), result);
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
  const auto finish = [=, levels = levelsOf(call)](const Vector& values) {
    Vector quantiles = quantilesOf(values, levels, position_of, result.physical());
    if (!as_array) return quantiles;
    Buffer<ListRef> lists;
    const auto length = static_cast<UInt32>(levels.size());
    for (UInt32 row = 0; row < values.size(); ++row) lists.append({row * length, length});
    return Vector::list(std::move(lists), quantiles);
  };
  return {convertResult(collectValues(type), finish), as_array ? DataType::array(result) : result};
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
}
}  // namespace stoa
