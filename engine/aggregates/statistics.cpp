// Variance, covariance, correlation, weighted means and bitwise folds.
#include <cmath>
#include "engine/aggregates/adapters.h"
#include "engine/aggregates/kernel.h"

namespace stoa {
namespace {
/// Sums are taken around the first row's values. Around zero, the squares of large values that lie close together,
/// such as timestamps, would cancel to noise.
struct Moments {
  Float64 rows, origin_x, origin_y, x, y, xx, yy, xy;

  void merge(const Moments& other) {
    if (other.rows == 0) return;
    if (rows == 0) *this = {.origin_x = other.origin_x, .origin_y = other.origin_y};
    const Float64 shift_x = other.origin_x - origin_x;
    const Float64 shift_y = other.origin_y - origin_y;
    rows += other.rows;
    x += other.x + shift_x * other.rows;
    y += other.y + shift_y * other.rows;
    xx += other.xx + shift_x * (2 * other.x + shift_x * other.rows);
    yy += other.yy + shift_y * (2 * other.y + shift_y * other.rows);
    xy += other.xy + shift_x * other.y + shift_y * (other.x + shift_x * other.rows);
  }

  // Sums of products of the distances from the means.
  Float64 spreadX() const { return std::fdim(xx, x * x / rows); }
  Float64 spreadY() const { return std::fdim(yy, y * y / rows); }
  Float64 spreadXY() const { return xy - x * y / rows; }
};

Float64 varPop(const Moments& moments) { return moments.spreadX() / moments.rows; }
Float64 varSamp(const Moments& moments) { return moments.spreadX() / (moments.rows - 1); }
Float64 stddevPop(const Moments& moments) { return std::sqrt(varPop(moments)); }
Float64 stddevSamp(const Moments& moments) { return std::sqrt(varSamp(moments)); }
Float64 covarPop(const Moments& moments) { return moments.spreadXY() / moments.rows; }
Float64 covarSamp(const Moments& moments) { return moments.spreadXY() / (moments.rows - 1); }
Float64 corr(const Moments& moments) { return moments.spreadXY() / std::sqrt(moments.spreadX() * moments.spreadY()); }

template <Float64 (*kFormula)(const Moments&)>
struct Statistic {
  Moments moments;

  void add(Float64 x, Arena& /*arena*/) { moments.merge({.rows = 1, .origin_x = x}); }
  void add(Float64 x, Float64 y, Arena& /*arena*/) { moments.merge({.rows = 1, .origin_x = x, .origin_y = y}); }
  void merge(const Statistic& other, Arena& /*arena*/) { moments.merge(other.moments); }
  Float64 result() const { return kFormula(moments); }
};

struct WeightedAverage {
  Float64 total, weights;

  void add(Float64 value, Float64 weight, Arena& arena) { merge({value * weight, weight}, arena); }
  void merge(const WeightedAverage& other, Arena& /*arena*/) {
    total += other.total;
    weights += other.weights;
  }
  Float64 result() const { return total / weights; }
};

/// Registers a function of numbers that computes in Float64. If `keeps_float32`, Float32 arguments give a Float32.
template <class Kernel, class... Inputs>
void addOverFloats(AggregateRegistry& registry, const char* name, const char* help, bool keeps_float32 = true) {
  const auto bind = [function = convertArguments(fromKernel<Kernel, Inputs...>(), asFloat64),
                     keeps_float32](const AggregateCall& call) -> TypedAggregate {
    bool narrow = keeps_float32;
    for (size_t index = 0; index < call.arguments.size(); ++index) {
      call.require(call.arguments[index].isNumber(), index, "numbers");
      narrow &= call.arguments[index].id() == TypeId::Float32;
    }
    if (!narrow) return {function, TypeId::Float64};
    return {convertResult(function, [](const Vector& wide) { return fromFloat64(wide, PhysicalType::Float32); }),
            TypeId::Float32};
  };
  registry.add({name, help, bind, sizeof...(Inputs), sizeof...(Inputs)});
}

/// AND is computed as OR over inverted bits, so that its state too starts from zero.
template <class T, class Operation, bool kInverted>
struct FoldBits {
  T bits;

  void add(T value, Arena& /*arena*/) { bits = Operation()(bits, static_cast<T>(kInverted ? ~value : value)); }
  void merge(const FoldBits& other, Arena& /*arena*/) { bits = Operation()(bits, other.bits); }
  T result() const { return kInverted ? ~bits : bits; }
};

template <class Operation, bool kInverted = false>
TypedAggregate bindBits(const AggregateCall& call) {
  const PhysicalType type = call.arguments[0].physical();
  call.require(call.arguments[0].isInteger(), 0, "an integer");
  AggregatePtr fold =
      dispatchWidth(widthOf(type), []<class T> { return fromKernel<FoldBits<T, Operation, kInverted>, T>(); });
  return {convertResult(std::move(fold), [type](const Vector& bits) { return bits.reinterpret(type); }),
          DataType::of(type)};
}
}  // namespace

void registerStatistics(AggregateRegistry& registry) {
  addOverFloats<Statistic<varPop>, Float64>(registry, "varPop", "The variance of a population.");
  addOverFloats<Statistic<varSamp>, Float64>(registry, "varSamp", "The variance estimated from a sample.");
  addOverFloats<Statistic<stddevPop>, Float64>(registry, "stddevPop", "The square root of varPop.");
  addOverFloats<Statistic<stddevSamp>, Float64>(registry, "stddevSamp", "The square root of varSamp.");
  addOverFloats<Statistic<covarPop>, Float64, Float64>(registry, "covarPop", "The covariance of a population.");
  addOverFloats<Statistic<covarSamp>, Float64, Float64>(registry, "covarSamp",
                                                        "The covariance estimated from a sample.");
  addOverFloats<Statistic<corr>, Float64, Float64>(registry, "corr", "Pearson's correlation coefficient.");
  addOverFloats<WeightedAverage, Float64, Float64>(registry, "avgWeighted",
                                                   "The mean of the first argument, weighted by the second.", false);
  registry.add({"groupBitOr", "The bitwise OR of the values.", bindBits<std::bit_or<>>});
  registry.add({"groupBitAnd", "The bitwise AND of the values.", bindBits<std::bit_or<>, true>});
  registry.add({"groupBitXor", "The bitwise XOR of the values.", bindBits<std::bit_xor<>>});

  constexpr std::pair<const char*, const char*> kStandardNames[] = {
      {"VAR_POP", "varPop"}, {"VAR_SAMP", "varSamp"},  {"STDDEV_POP", "stddevPop"}, {"STDDEV_SAMP", "stddevSamp"},
      {"STD", "stddevPop"},  {"STDDEV", "stddevSamp"}, {"COVAR_POP", "covarPop"},   {"COVAR_SAMP", "covarSamp"},
      {"corr", "corr"},      {"BIT_OR", "groupBitOr"}, {"BIT_AND", "groupBitAnd"},  {"BIT_XOR", "groupBitXor"}};
  for (const auto& [alias, name] : kStandardNames) registry.addAlias(alias, name, true);
}
}  // namespace stoa
