// Functions of the query and the server, random numbers, and aids for testing.
#include <unistd.h>
#include <chrono>
#include <cmath>
#include <random>
#include <thread>
#include "common/hash.h"
#include "common/scheduler/worker_pool.h"
#include "common/vectors/vector_ops.h"
#include "engine/expressions/masks.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"

namespace stoa {
namespace {
/// The release of ClickHouse whose behaviour Stoa follows. Clients choose their SQL by it.
constexpr std::string_view kCompatibleVersion = "26.11.1.1";

FunctionBinder constantText(std::string (*text)(const FunctionContext&)) {
  return [text](Call& call) {
    call.expectCount(0);
    return makeLiteral(Value(text(call.context())));
  };
}

std::string hostName(const FunctionContext& /*context*/) {
  char name[256] = {};
  return gethostname(name, sizeof(name) - 1) == 0 ? name : "localhost";
}

/// An argument is ignored: it only keeps two calls from being computed as one.
template <class T>
BoundFunction bindRandom(Call& call) {
  call.expectCount(0, 1);
  const auto kernel = [](Vectors /*arguments*/, size_t rows) {
    thread_local UInt64 counter = hashWord(std::random_device()(), UInt64{std::random_device()()} << 32);
    Buffer<T> values(rows);
    for (T& value : values) {
      const UInt64 bits = hashWord(hashWord(++counter));
      value = std::is_integral_v<T> ? static_cast<T>(bits >> (64 - 8 * sizeof(T)))
                                    : static_cast<T>(static_cast<Float64>(bits >> 11) * 0x1p-53);
    }
    return Vector::flat(std::move(values));
  };
  return {.result = DataType::of(physicalTypeOf<T>()), .kernel = kernel, .deterministic = false};
}

Vector zeros(size_t rows) { return Vector::constant(TypeId::UInt8, Value(0U), rows); }

void sleepUnlessCancelled(Float64 seconds) {
  constexpr Float64 kStepSeconds = 0.02;
  std::optional<WorkerPool::StandIn> stand_in;
  if (seconds > kStepSeconds) stand_in.emplace();
  const auto start = std::chrono::steady_clock::now();
  for (Float64 left = seconds; left > 0;) {
    std::this_thread::sleep_for(std::chrono::duration<Float64>(std::min(left, kStepSeconds)));
    checkCancelled();
    left = seconds - std::chrono::duration<Float64>(std::chrono::steady_clock::now() - start).count();
  }
}

FunctionBinder sleepBinder(bool per_row) {
  return [per_row](Call& call) -> BoundFunction {
    call.expectCount(1);
    call.expectTypes(call.type(0).isNumber() && call.constant(0) >= Value(0) && call.constant(0) < Value(INFINITY),
                     "a number of seconds that is not negative");
    const auto kernel = [per_row, seconds = call.constant(0).as<Float64>()](Vectors /*arguments*/, size_t rows) {
      constexpr Float64 kMaxSeconds = 3;
      const Float64 total = per_row ? seconds * static_cast<Float64>(rows) : seconds;
      if (total > kMaxSeconds)
        throw Error(ErrorCode::TOO_SLOW, "Cannot sleep for {} s: the limit is {} s a block", total, kMaxSeconds);
      sleepUnlessCancelled(total);
      return zeros(rows);
    };
    return {.result = TypeId::UInt8, .kernel = kernel, .can_throw = true, .deterministic = false};
  };
}

BoundFunction bindThrowIf(Call& call) {
  call.expectCount(1, 2);
  call.expectTypes(call.type(0).isNumber(), "a condition and optionally a message");
  const std::string message =
      call.size() == 2 ? call.constantString(1) : "Value passed to 'throwIf' function is non-zero";
  const auto kernel = [message](Vectors arguments, size_t rows) {
    if (selectMarked(markRows(arguments[0])).empty()) return zeros(rows);
    throw Error(ErrorCode::FUNCTION_THROW_IF_VALUE_IS_NON_ZERO, "{}", message);
  };
  return {TypeId::UInt8, kernel, true};
}

BoundFunction bindIgnore(Call& /*call*/) {
  return {.result = TypeId::UInt8,
          .kernel = [](Vectors /*arguments*/, size_t rows) { return zeros(rows); },
          .deterministic = false,
          .takes_dictionaries = true};
}

BoundFunction bindMaterialize(Call& call) {
  call.expectCount(1);
  return {.result = call.type(0),
          .kernel = [](Vectors arguments, size_t /*rows*/) { return arguments[0]; },
          .deterministic = false};
}

/// A constant that depends on how the only argument was bound.
FunctionBinder describing(Value (*describe)(const Expression&)) {
  return [describe](Call& call) {
    call.expectCount(1);
    return makeLiteral(describe(*call[0]));
  };
}
}  // namespace

void registerMiscellany(FunctionRegistry& registry) {
  registry
      .add("version", "The release of ClickHouse that Stoa is compatible with.",
           constantText([](const FunctionContext& /*context*/) { return std::string(kCompatibleVersion); }))
      .anyCase();
  registry
      .add("currentDatabase", "The name of the query's database.",
           constantText([](const FunctionContext& context) { return context.current_database; }))
      .alias("current_database")
      .anyCase()
      .alias("DATABASE")
      .anyCase()
      .alias("SCHEMA")
      .anyCase();
  registry
      .add("queryID", "The query's id.", constantText([](const FunctionContext& context) { return context.query_id; }))
      .alias("currentQueryID")
      .alias("query_id")
      .anyCase();
  registry.add("hostName", "The name of the server's machine.", constantText(hostName)).alias("hostname");
  registry
      .add("toTypeName", "The name of the argument's type.",
           describing([](const Expression& argument) { return Value(argument.type.name()); }))
      .seesNulls();
  registry
      .add("isConstant", "Whether the argument is the same for every row.",
           describing([](const Expression& argument) { return Value(argument.isConstant()); }))
      .seesNulls();
  registry
      .add("isNullable", "Whether the argument's type is Nullable.",
           describing([](const Expression& argument) { return Value(argument.type.isNullable()); }))
      .seesNulls();
  registry.add("rand", "A random UInt32, not fit for secrets.", bindRandom<UInt32>)
      .anyCase()
      .alias("rand32")
      .seesNulls();
  registry.add("rand64", "A random UInt64, not fit for secrets.", bindRandom<UInt64>).seesNulls();
  registry.add("randCanonical", "A random Float64 from 0 up to 1.", bindRandom<Float64>).seesNulls();
  registry.add("sleep", "Waits so many seconds for each block, at most 3, and gives 0.", sleepBinder(false));
  registry.add("sleepEachRow", "Waits so many seconds for each row, at most 3 a block, and gives 0.",
               sleepBinder(true));
  registry.add("throwIf", "Fails the query, optionally with a message, if the condition holds. Else gives 0.",
               bindThrowIf);
  registry.add("ignore", "Computes its arguments and gives 0.", bindIgnore).seesNulls();
  registry.add("materialize", "The argument, no longer treated as a constant.", bindMaterialize).seesNulls();
}
}  // namespace stoa
