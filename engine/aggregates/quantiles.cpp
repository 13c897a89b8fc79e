// Quantiles. All of them keep every value, so the ones that ClickHouse takes from a sample or a sketch are exact here:
// each gives what ClickHouse gives while its input is small.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <string>
#include "common/scheduler/task_group.h"
#include "common/types/value.h"
#include "common/vectors/vector_ops.h"
#include "engine/aggregates/adapters.h"
#include "engine/aggregates/collections.h"
#include "engine/aggregates/quantile_ranks.h"
#include "engine/functions/casts/number_vectors.h"
#include "engine/functions/nested/lists.h"

namespace stoa {
namespace {
using namespace quantile_ranks;

struct Kind {
  enum class Result : UInt8 { Same, Float64ForNumbers, Float32ForNumbers, Float64, Float32 };
  enum class Extra : UInt8 { None, Weight, UnusedArgument, UnusedParameter };

  const char* suffix;
  const char* help;
  Method method;
  Result result = Result::Same;
  Extra extra = Extra::None;
  /// Applied to each value first. NaN leaves it out.
  Float64 (*coarsen)(Float64) = nullptr;
};

Float64 toMilliseconds(Float64 value) { return value < 0 ? NAN : std::min(std::floor(value), 30000.0); }
Float64 toBFloat16(Float64 value) {
  return std::bit_cast<Float32>(std::bit_cast<UInt32>(static_cast<Float32>(value)) & 0xFFFF0000);
}

struct Quantiles {
  Kind kind;
  std::vector<Float64> levels;
  bool nan_if_empty;
};

/// Reorders `values`.
template <class T>
T valueAt(std::span<T> values, Rank rank, Method method) {
  const auto place = values.begin() + static_cast<ptrdiff_t>(rank.index);
  std::nth_element(values.begin(), place, values.end());
  if (rank.fraction == 0) return *place;
  const T next = *std::min_element(place + 1, values.end());
  const auto low = static_cast<Float64>(*place);
  const auto high = static_cast<Float64>(next);
  const Float64 between =
      method == interpolated ? low * (1 - rank.fraction) + high * rank.fraction : low + rank.fraction * (high - low);
  if constexpr (std::is_floating_point_v<T>) return between;
  return between <= low ? *place : (between >= high ? next : static_cast<T>(between));
}

template <class T>
struct Weighted {
  T value;
  Float64 weight;
};

/// Sorts the values, and returns the sums of their weights so far.
template <class T>
Buffer<Float64> sortWeighted(Buffer<T>& values, const Buffer<Float64>& weights, bool joins_equals) {
  Buffer<Weighted<T>> pairs;
  for (size_t index = 0; index < values.size(); ++index) pairs.append({values[index], weights[index]});
  std::sort(pairs.begin(), pairs.end(), [](const auto& a, const auto& b) { return a.value < b.value; });
  values.clear();
  Buffer<Float64> sums;
  for (const auto [value, weight] : pairs) {
    if (values.empty() || !joins_equals || values.back() != value) {
      values.append(value);
      sums.append(sums.empty() ? 0 : sums.back());
    }
    sums.back() += weight;
  }
  return sums;
}

/// The value of each list at each level, leaving out NaNs. `all_weights` may be null.
template <class T>
Vector pick(const Quantiles& quantiles, std::span<const ListRef> lists, const T* all, const Float64* all_weights) {
  const Kind& kind = quantiles.kind;
  const T of_nothing = quantiles.nan_if_empty ? std::numeric_limits<T>::quiet_NaN() : 0;
  Buffer<T> results;
  Buffer<T> values;
  Buffer<Float64> weights;
  for (const ListRef list : lists) {
    values.clear();
    weights.clear();
    for (size_t row = list.offset; row < list.offset + list.size; ++row) {
      T value = all[row];
      if constexpr (std::is_floating_point_v<T>) {
        if (kind.coarsen != nullptr) value = kind.coarsen(value);
        if (std::isnan(value)) continue;
      }
      if (all_weights != nullptr && all_weights[row] == 0) continue;
      values.append(value);
      if (all_weights != nullptr) weights.append(all_weights[row]);
    }
    if (!weights.empty()) weights = sortWeighted(values, weights, kind.method != betweenCentroids);
    for (const Float64 level : quantiles.levels) {
      checkCancelled();
      results.append(values.empty() ? of_nothing
                                    : valueAt<T>(values, kind.method(level, {values.size(), weights}), kind.method));
    }
  }
  return Vector::flat(std::move(results));
}

/// Integers of 64 bits and more are selected as they are. Float64 holds all other numbers exactly.
Vector pickAs(PhysicalType result, const Quantiles& quantiles, const Vector& columns) {
  const auto lists = columns.children()[0].span<ListRef>();
  const Vector& values = elementsOf(columns.children()[0]);
  const Vector weighted = columns.children().size() > 1 ? asFloat64(elementsOf(columns.children()[1])) : Vector();
  const Float64* weights = weighted ? weighted.data<Float64>() : nullptr;
  if (result == PhysicalType::UInt64) return pick(quantiles, lists, values.data<UInt64>(), weights);
  if (result == PhysicalType::Int64) return pick(quantiles, lists, values.data<Int64>(), weights);
  if (result == PhysicalType::Int128) return pick(quantiles, lists, values.data<Int128>(), weights);
  return convertNumbers(pick(quantiles, lists, asFloat64(values).data<Float64>(), weights), result);
}

std::vector<Float64> levelsOf(const AggregateCall& call, const Kind& kind) {
  std::vector<Float64> levels;
  for (const Value& parameter : call.parameters) {
    if (!parameter.isNumber()) {
      throw Error(ErrorCode::CANNOT_CONVERT_TYPE, "The parameters of {} must be numbers", call.name);
    }
    if (kind.extra == Kind::Extra::UnusedParameter && &parameter == call.parameters.data()) continue;
    const auto level = parameter.as<Float64>();
    if (std::isnan(level) || level < 0 || level > 1) {
      throw Error(ErrorCode::PARAMETER_OUT_OF_BOUND, "Level {} of {} is not between 0 and 1", level, call.name);
    }
    if (kind.method == exclusive && (level == 0 || level == 1)) {
      throw Error(ErrorCode::BAD_ARGUMENTS, "{} has no value at level {}", call.name, level);
    }
    levels.push_back(level);
  }
  if (levels.empty()) levels.push_back(0.5);
  return levels;
}

DataType resultOf(const AggregateCall& call, Kind::Result result) {
  const DataType& type = call.arguments[0];
  call.require(type.isNumber() || type.isDateOrTime() || type.isDecimal(), 0, "a number, date or time");
  if (result == Kind::Result::Same) return type;
  if (result == Kind::Result::Float64ForNumbers) return type.isNumber() ? TypeId::Float64 : type;
  call.require(!type.isDecimal() && type.id() != TypeId::DateTime64, 0, "an integer, a float, a date or a DateTime");
  if (result == Kind::Result::Float32ForNumbers) return type.isNumber() ? TypeId::Float32 : type;
  return result == Kind::Result::Float64 ? TypeId::Float64 : TypeId::Float32;
}

TypedAggregate bindQuantiles(const AggregateCall& call, const Kind& kind, bool as_array) {
  const DataType result = resultOf(call, kind.result);
  const bool weighted = kind.extra == Kind::Extra::Weight;
  if (call.arguments.size() > 1) {
    const DataType& second = call.arguments[1];
    call.require(second.isInteger() && !(weighted && second.isSignedInteger()), 1, "an unsigned integer");
  }
  // Of no values, ClickHouse's arrays of exact quantiles hold zeros even for floats.
  const Quantiles quantiles{kind, levelsOf(call, kind),
                            result.isFloat() && (!as_array || kind.result != Kind::Result::Same)};
  const auto finish = [=](const Vector& columns) {
    Vector picked = pickAs(result.physical(), quantiles, columns);
    if (!as_array) return picked;
    Buffer<ListRef> lists;
    const auto length = static_cast<UInt32>(quantiles.levels.size());
    for (UInt32 row = 0; row < columns.size(); ++row) lists.append({row * length, length});
    return Vector::list(std::move(lists), picked);
  };
  return {convertResult(collectColumns(std::span(call.arguments).first(weighted ? 2 : 1)), finish),
          as_array ? DataType::array(result) : result};
}

using enum Kind::Extra;
using Result = Kind::Result;
constexpr Kind kKinds[] = {
    {"", "Interpolates between two values.", interpolated, Result::Float64ForNumbers},
    {"Deterministic", "As quantile; the second argument, a seed, is not needed.", interpolated,
     Result::Float64ForNumbers, UnusedArgument},
    {"Exact", "Picks one of the values.", above},
    {"ExactLow", "Picks one of the values; of two in the middle, the lower.", lowMedian},
    {"ExactHigh", "Picks one of the values; of two in the middle, the higher.", above},
    {"ExactInclusive", "Interpolates as a spreadsheet's PERCENTILE.INC.", inclusive, Result::Float64},
    {"ExactExclusive", "Interpolates as a spreadsheet's PERCENTILE.EXC.", exclusive, Result::Float64},
    {"ExactWeighted", "Picks a value; each counts as often as the second argument says.", reaching, Result::Same,
     Weight},
    {"ExactWeightedInterpolated", "Interpolates; each value counts as often as the second argument says.", interpolated,
     Result::Float64ForNumbers, Weight},
    {"InterpolatedWeighted", "Interpolates between the middles of the weights, the second argument.", betweenMiddles,
     Result::Same, Weight},
    {"Timing", "Of whole milliseconds, capped at 30,000.", above, Result::Float32, None, toMilliseconds},
    {"TimingWeighted", "Of whole milliseconds, capped at 30,000, with weights.", above, Result::Float32, Weight,
     toMilliseconds},
    {"TDigest", "Picks a value, as a Float32.", reaching, Result::Float32ForNumbers},
    {"TDigestWeighted", "Interpolates between values with weights, as a Float32.", betweenCentroids,
     Result::Float32ForNumbers, Weight},
    {"BFloat16", "Picks a value, cut to 8 significant bits.", reaching, Result::Float64ForNumbers, None, toBFloat16},
    {"BFloat16Weighted", "Picks a value, cut to 8 significant bits, with weights.", reaching, Result::Float64ForNumbers,
     Weight, toBFloat16},
    {"GK", "Picks a value. An accuracy stands before the levels, and is always met.", reaching, Result::Same,
     UnusedParameter},
    {"DD", "Picks a value. A relative accuracy stands before the levels, and is always met.", below,
     Result::Float64ForNumbers, UnusedParameter},
};
}  // namespace

void registerQuantiles(AggregateRegistry& registry) {
  for (const Kind& kind : kKinds) {
    const std::string suffix = kind.suffix;
    const size_t arguments = kind.extra == Weight || kind.extra == UnusedArgument ? 2 : 1;
    const size_t unused = kind.extra == UnusedParameter ? 1 : 0;
    registry.add({"quantile" + suffix,
                  std::string("The quantile at the level given as a parameter, by default 0.5. ") + kind.help,
                  [&kind](const AggregateCall& call) { return bindQuantiles(call, kind, false); }, arguments, arguments,
                  unused, unused + 1});
    registry.add({"quantiles" + suffix,
                  std::string("An array of the quantiles at the levels given as parameters. ") + kind.help,
                  [&kind](const AggregateCall& call) { return bindQuantiles(call, kind, true); }, arguments, arguments,
                  unused + 1, AggregateDefinition::kAny});
    registry.addAlias("median" + suffix, "quantile" + suffix);
  }
}
}  // namespace stoa
