// Functions that describe values and blocks, and aids for testing.
#include <atomic>
#include <chrono>
#include <cmath>
#include <numeric>
#include <thread>
#include "common/scheduler/worker_pool.h"
#include "common/text/utf8.h"
#include "common/types/type_parser.h"
#include "common/vectors/vector_ops.h"
#include "engine/expressions/masks.h"
#include "engine/functions/casts/conversion.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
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

ExpressionPtr bindIdentity(Call& call) {
  call.expectCount(1);
  return call[0];
}

ExpressionPtr defaultOf(const DataType& type) { return makeConstant(zeroOf(type), type); }

ExpressionPtr bindDefaultOfArgument(Call& call) {
  call.expectCount(1);
  return defaultOf(call.type(0));
}

ExpressionPtr bindDefaultOfTypeName(Call& call) {
  call.expectCount(1);
  return defaultOf(parseDataType(call.constantString(0)));
}

ExpressionPtr bindSizeOfEnum(Call& call) {
  call.expectCount(1);
  const DataType type = call.type(0);
  call.expectTypes(type.isEnum(), "an Enum");
  return makeConstant(Value(type.enumValues().size()), type.id() == TypeId::Enum8 ? TypeId::UInt8 : TypeId::UInt16);
}

enum class Counting : UInt8 { RowsOfBlock, Rows, Blocks };

FunctionBinder numbering(Counting counting) {
  return [counting](Call& call) -> BoundFunction {
    call.expectCount(0);
    const auto kernel = [counting, seen = std::make_shared<std::atomic<UInt64>>(0)](Vectors /*arguments*/,
                                                                                    size_t rows) {
      if (counting == Counting::Blocks) return Vector::constant(TypeId::UInt64, Value(seen->fetch_add(1)), rows);
      Buffer<UInt64> numbers(rows);
      std::iota(numbers.begin(), numbers.end(), counting == Counting::Rows ? seen->fetch_add(rows) : 0);
      return Vector::flat(std::move(numbers));
    };
    return {.result = TypeId::UInt64, .kernel = kernel, .deterministic = false};
  };
}

BoundFunction bindBlockSize(Call& call) {
  call.expectCount(0);
  return {
      .result = TypeId::UInt64,
      .kernel = [](Vectors /*arguments*/, size_t rows) { return Vector::constant(TypeId::UInt64, Value(rows), rows); },
      .deterministic = false};
}

/// As ClickHouse would hold the value: strings and arrays have an offset each.
UInt64 sizeOfValue(const DataType& type, const Vector& column, size_t row) {
  constexpr UInt64 kOffset = sizeof(UInt64);
  const Vector& values = column.base();
  const size_t at = column.baseRow(row);
  UInt64 size = type.isNullable();
  if (type.isString()) return size + kOffset + (column.isNull(row) ? 0 : values.data<std::string_view>()[at].size());
  if (type.id() == TypeId::FixedString) return size + type.length();
  if (!type.isNested()) return size + (type.id() == TypeId::Nothing ? 0 : widthOf(type.physical()));
  if (type.id() == TypeId::Tuple) {
    for (size_t i = 0; i < type.children().size(); ++i)
      size += sizeOfValue(type.children()[i], values.children()[i], at);
    return size;
  }
  const ListRef list = values.data<ListRef>()[at];
  for (size_t i = 0; i < list.size; ++i) size += sizeOfValue(type.children()[0], values.children()[0], list.offset + i);
  return size + kOffset;
}

BoundFunction bindByteSize(Call& call) {
  return {TypeId::UInt64, [types = call.types()](Vectors arguments, size_t rows) {
            Buffer<UInt64> sizes(rows, 0);
            for (size_t i = 0; i < types.size(); ++i) {
              for (size_t row = 0; row < rows; ++row) sizes[row] += sizeOfValue(types[i], arguments[i], row);
            }
            return Vector::flat(std::move(sizes));
          }};
}

BoundFunction bindVisibleWidth(Call& call) {
  call.expectCount(1);
  call.arguments()[0] = call.make("ifNull", {call.make("toString", call.arguments()), makeLiteral(Value("NULL"))});
  call.stopSeeingNulls();
  return vectorize([](std::string_view text) noexcept -> UInt64 { return displayWidth(text); })(call);
}

std::string_view nameOfError(Int32 number) noexcept {
  const auto code = static_cast<ErrorCode>(number);
  const std::string_view name = errorCodeName(code);
  const bool is_known = code == ErrorCode::UNKNOWN_EXCEPTION || name != errorCodeName(ErrorCode::UNKNOWN_EXCEPTION);
  return is_known ? name : number == 0 ? "OK" : "";
}
}  // namespace

void registerMiscellany(FunctionRegistry& registry) {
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
  registry.add("sleep", "Waits so many seconds for each block, at most 3, and gives 0.", sleepBinder(false));
  registry.add("sleepEachRow", "Waits so many seconds for each row, at most 3 a block, and gives 0.",
               sleepBinder(true));
  registry.add("throwIf", "Fails the query, optionally with a message, if the condition holds. Else gives 0.",
               bindThrowIf);
  registry.add("ignore", "Computes its arguments and gives 0.", bindIgnore).seesNulls();
  registry.add("materialize", "The argument, no longer treated as a constant.", bindMaterialize).seesNulls();
  registry.add("defaultValueOfArgumentType", "The default value of the argument's type.", bindDefaultOfArgument)
      .seesNulls();
  registry.add("defaultValueOfTypeName", "The default value of the type of this name.", bindDefaultOfTypeName);
  registry.add("getSizeOfEnumType", "How many values the argument's Enum has.", bindSizeOfEnum);
  registry.add("identity", "The argument.", bindIdentity).seesNulls();
  registry.add("rowNumberInAllBlocks", "Numbers rows from 0, in the order in which their blocks are computed.",
               numbering(Counting::Rows));
  registry.add("rowNumberInBlock", "Numbers the rows of each block from 0.", numbering(Counting::RowsOfBlock));
  registry.add("blockNumber", "Numbers blocks from 0, in the order in which they are computed.",
               numbering(Counting::Blocks));
  registry.add("blockSize", "The rows of the block that is being computed.", bindBlockSize);
  registry.add("byteSize", "The bytes that the arguments take, uncompressed.", bindByteSize).seesNulls();
  registry.add("visibleWidth", "The terminal columns that a value's text takes.", bindVisibleWidth).seesNulls();
  registry.add("errorCodeToName", "The name of an error code that Stoa reports, or an empty string.",
               vectorize<nameOfError>());
}
}  // namespace stoa
