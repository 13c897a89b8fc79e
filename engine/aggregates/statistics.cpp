// Moments, regression, weighted means and bitwise folds.
#include <array>
#include <cmath>
#include <functional>
#include <string>
#include "engine/aggregates/adapters.h"
#include "engine/aggregates/kernel.h"

namespace stoa {
namespace {
/// Sums are taken around the first row's values. Around zero, the squares of large values that lie close together,
/// such as timestamps, would cancel to noise.
struct Moments {
  Float64 rows, origin_x, origin_y, x, y, xx, yy, xy;

  void add(Float64 value, Arena& arena) { merge({.rows = 1, .origin_x = value}, arena); }
  void add(Float64 first, Float64 second, Arena& arena) {
    merge({.rows = 1, .origin_x = first, .origin_y = second}, arena);
  }
  Float64 result() const { return rows; }
  void merge(const Moments& other, Arena& /*arena*/) {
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

// Of the line that gives the first argument from the second.
Float64 meanX(const Moments& moments) { return (moments.origin_x * moments.rows + moments.x) / moments.rows; }
Float64 meanY(const Moments& moments) { return (moments.origin_y * moments.rows + moments.y) / moments.rows; }
Float64 slope(const Moments& moments) { return moments.spreadXY() / moments.spreadY(); }
Float64 intercept(const Moments& moments) { return meanX(moments) - slope(moments) * meanY(moments); }
Float64 determination(const Moments& moments) {
  if (moments.spreadY() > 0 && moments.spreadX() == 0) return 1;
  return moments.spreadXY() * moments.spreadXY() / (moments.spreadX() * moments.spreadY());
}

/// Sums of the powers 0 to 4 of the distances from the first value.
struct PowerSums {
  Float64 origin;
  std::array<Float64, 5> sums;

  void add(Float64 value, Arena& arena) { merge({value, {1}}, arena); }
  void merge(const PowerSums& other, Arena& /*arena*/) {
    if (other.sums[0] == 0) return;
    if (sums[0] == 0) origin = other.origin;
    const auto shifted = other.around(origin - other.origin);
    for (size_t power = 0; power < sums.size(); ++power) sums[power] += shifted[power];
  }
  Float64 result() const { return sums[0]; }

  /// The sums around a point this far from the origin, by the binomial theorem.
  std::array<Float64, 5> around(Float64 distance) const {
    auto shifted = sums;
    for (size_t round = 1; round < sums.size(); ++round) {
      for (size_t power = sums.size() - 1; power >= round; --power) shifted[power] -= distance * shifted[power - 1];
    }
    return shifted;
  }
};

/// Skewness for a power of 3, kurtosis for 4. The variance is that of a sample if `kLost` is 1.
template <size_t kPower, int kLost>
Float64 standardMoment(const PowerSums& state) {
  const Float64 rows = state.sums[0];
  const auto central = state.around(state.sums[1] / rows);
  return central[kPower] / rows / std::pow(central[2] / (rows - kLost), kPower / 2.0);
}

struct WeightedAverage {
  Float64 total, weights;

  void add(Float64 value, Float64 weight, Arena& arena) { merge({value * weight, weight}, arena); }
  void merge(const WeightedAverage& other, Arena& /*arena*/) {
    total += other.total;
    weights += other.weights;
  }
  Float64 result() const { return total / weights; }
};

TypedAggregate overNumbers(const AggregateCall& call, const AggregatePtr& of_floats) {
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    call.require(call.arguments[index].isNumber() || call.arguments[index].isDecimal(), index, "numbers");
  }
  return {overFloats(of_floats, call.arguments), TypeId::Float64};
}

/// Registers a function of numbers that computes in Float64. If `keeps_float32`, Float32 arguments give a Float32.
void addOverFloats(AggregateRegistry& registry, const std::string& name, const std::string& help, size_t arguments,
                   const AggregatePtr& function, bool keeps_float32) {
  const auto bind = [=](const AggregateCall& call) {
    const bool narrows = keeps_float32 && call.arguments.front().id() == TypeId::Float32 &&
                         call.arguments.back().id() == TypeId::Float32;
    return castResult(overNumbers(call, function), narrows ? TypeId::Float32 : TypeId::Float64);
  };
  registry.add({name, help, bind, arguments, arguments});
}

AggregatePtr fromMoments(size_t arguments, const std::function<Float64(const Moments&)>& formula) {
  return arguments == 1 ? fromKernel<Moments, Float64>(formula) : fromKernel<Moments, Float64, Float64>(formula);
}

struct Statistic {
  const char* name;
  const char* help;
  Float64 (*formula)(const Moments&);
  size_t arguments = 2;
  Float64 least_rows = 1;
};

constexpr Statistic kStatistics[] = {
    {"varPop", "The variance of a population.", varPop, 1},
    {"varSamp", "The variance estimated from a sample.", varSamp, 1, 2},
    {"stddevPop", "The square root of varPop.", stddevPop, 1},
    {"stddevSamp", "The square root of varSamp.", stddevSamp, 1, 2},
    {"covarPop", "The covariance of a population.", covarPop},
    {"covarSamp", "The covariance estimated from a sample.", covarSamp, 2, 2},
    {"corr", "Pearson's correlation coefficient.", corr, 2, 2},
};

constexpr Statistic kRegressions[] = {
    {"regr_slope", "regr_slope(y, x): the slope of the least-squares line.", slope},
    {"regr_intercept", "regr_intercept(y, x): where the least-squares line has x = 0.", intercept},
    {"regr_r2", "regr_r2(y, x): the share of the variance of y that the line explains.", determination},
    {"regr_avgx", "regr_avgx(y, x): the mean of x.", meanY},
    {"regr_avgy", "regr_avgy(y, x): the mean of y.", meanX},
    {"regr_sxx", "regr_sxx(y, x): the sum of the squared distances of x from its mean.",
     [](const Moments& moments) { return moments.spreadY(); }},
    {"regr_syy", "regr_syy(y, x): the sum of the squared distances of y from its mean.",
     [](const Moments& moments) { return moments.spreadX(); }},
    {"regr_sxy", "regr_sxy(y, x): the sum of the products of their distances from their means.",
     [](const Moments& moments) { return moments.spreadXY(); }},
};

TypedAggregate bindLinearRegression(const AggregateCall& call) {
  const auto part = [&](auto* formula) { return overNumbers(call, pickArguments(fromMoments(2, formula), {1, 0})); };
  return sideBySide(std::array{part(slope), part(intercept)}, {"k", "b"});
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
  for (const Statistic& one : kStatistics) {
    addOverFloats(registry, one.name, one.help, one.arguments, fromMoments(one.arguments, one.formula), true);
    const auto stable = [&one](const Moments& moments) {
      return moments.rows < one.least_rows ? INFINITY : one.formula(moments);
    };
    addOverFloats(registry, one.name + std::string("Stable"),
                  fmt::format("As {}, but always a Float64, and infinite for too few rows.", one.name), one.arguments,
                  fromMoments(one.arguments, stable), false);
  }
  for (const Statistic& one : kRegressions) {
    addOverFloats(registry, one.name, one.help, 2, fromMoments(2, one.formula), false);
    registry.addAlias(one.name, one.name, true);
  }
  registry.add({.name = "regr_count",
                .help = "The number of rows where neither argument is NULL.",
                .bind = [](const AggregateCall&) { return bindPlain("count", {}); },
                .min_arguments = 2,
                .max_arguments = 2,
                .case_insensitive = true,
                .never_null = true});
  registry.add({"simpleLinearRegression",
                "simpleLinearRegression(x, y): (k, b) of the least-squares line y = k * x + b.", bindLinearRegression,
                2, 2});
  const auto add_shape = [&](const char* name, const char* help, Float64 (*formula)(const PowerSums&)) {
    addOverFloats(registry, name, help, 1, fromKernel<PowerSums, Float64>(formula), true);
  };
  add_shape("skewPop", "The skewness of a population.", standardMoment<3, 0>);
  add_shape("skewSamp", "The skewness, with the variance of a sample.", standardMoment<3, 1>);
  add_shape("kurtPop", "The kurtosis of a population: 3 for a normal distribution.", standardMoment<4, 0>);
  add_shape("kurtSamp", "The kurtosis, with the variance of a sample.", standardMoment<4, 1>);
  addOverFloats(registry, "avgWeighted", "The mean of the first argument, weighted by the second.", 2,
                fromKernel<WeightedAverage, Float64, Float64>(), false);
  registry.add({"groupBitOr", "The bitwise OR of the values.", bindBits<std::bit_or<>>});
  registry.add({"groupBitAnd", "The bitwise AND of the values.", bindBits<std::bit_or<>, true>});
  registry.add({"groupBitXor", "The bitwise XOR of the values.", bindBits<std::bit_xor<>>});

  constexpr std::pair<const char*, const char*> kStandardNames[] = {{"VAR_POP", "varPop"},
                                                                    {"VAR_SAMP", "varSamp"},
                                                                    {"STDDEV_POP", "stddevPop"},
                                                                    {"STDDEV_SAMP", "stddevSamp"},
                                                                    {"STD", "stddevPop"},
                                                                    {"STDDEV", "stddevSamp"},
                                                                    {"COVAR_POP", "covarPop"},
                                                                    {"COVAR_SAMP", "covarSamp"},
                                                                    {"corr", "corr"},
                                                                    {"BIT_OR", "groupBitOr"},
                                                                    {"BIT_AND", "groupBitAnd"},
                                                                    {"BIT_XOR", "groupBitXor"},
                                                                    {"bitwise_or_agg", "groupBitOr"},
                                                                    {"bitwise_and_agg", "groupBitAnd"},
                                                                    {"bitwise_xor_agg", "groupBitXor"}};
  for (const auto& [alias, name] : kStandardNames) registry.addAlias(alias, name, true);
}
}  // namespace stoa
