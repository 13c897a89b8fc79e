// Operations on the bits of integers. The result is as wide as the wider operand, and signed if either is.
#include <bit>
#include "common/types/supertype.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/numbers/operands.h"
#include "engine/functions/numbers/pairwise.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
DataType resultOfTwo(Call& call) {
  call.expectCount(2);
  readAddressesAsNumbers(call);
  call.expectTypes(call.type(0).isInteger() && call.type(1).isInteger(), "two integers");
  return integerType(call.type(0).isSignedInteger() || call.type(1).isSignedInteger(),
                     std::max(widthOf(call.type(0)), widthOf(call.type(1))));
}

template <class Operation>
BoundFunction bindBitwise(Call& call) {
  const DataType result = resultOfTwo(call);
  for (const size_t i : {0, 1}) call.convert(i, result);
  return {result, [](Vectors arguments, size_t /*rows*/) {
            return pairwiseWrapping<Operation>(arguments, arguments[0].type());
          }};
}

PhysicalType onlyInteger(const Call& call) {
  call.expectCount(1);
  call.expectTypes(call.type(0).isInteger(), "an integer");
  return call.type(0).physical();
}

ExpressionPtr bindNot(Call& call) {
  const PhysicalType type = onlyInteger(call);
  const Value ones = dispatchInteger(type, []<class T> { return Value(static_cast<T>(-1)); });
  return call.make("bitXor", {call[0], makeConstant(ones, DataType::of(type))});
}

UInt64 countInBytes(std::string_view bytes) noexcept {
  UInt64 count = 0;
  for (const char byte : bytes) count += std::popcount(static_cast<UInt8>(byte));
  return count;
}

BoundFunction bindCount(Call& call) {
  call.expectCount(1);
  if (call.type(0).isStringOrFixedString()) return vectorize<countInBytes>()(call);
  call.expectTypes(call.type(0).isNumber(), "a number or a string");
  return {TypeId::UInt8, dispatchWidth(widthOf(call.type(0)), []<class T> {
            return kernelOf([](T bits) -> UInt8 { return std::popcount(bits); });
          })};
}

template <class T>
Vector shift(Vectors arguments, size_t rows, bool left, Int64 width_bits) {
  return mapRows(arguments, rows, [=](T value, Int64 places) -> T {
    if (places < 0)
      throw Error(ErrorCode::ARGUMENT_OUT_OF_BOUND, "Cannot shift by a negative number of bits ({})", places);
    if (places >= width_bits) return 0;
    return static_cast<T>(left ? static_cast<UInt64>(value) << places : value >> places);
  });
}

/// A shift by the first operand's width or more gives zero.
FunctionBinder shiftBinder(bool left) {
  return [left](Call& call) -> BoundFunction {
    const DataType result = resultOfTwo(call);
    const auto width_bits = static_cast<Int64>(8 * widthOf(call.type(0)));
    call.convert(0, result);
    call.convert(1, TypeId::Int64);
    const auto kernel = [=](Vectors arguments, size_t rows) {
      return dispatchInteger(arguments[0].type(), [&]<class T> { return shift<T>(arguments, rows, left, width_bits); });
    };
    return {result, kernel, !call.isConstant(1) || call.constant(1) < Value(0)};
  };
}

BoundFunction bindTest(Call& call) {
  resultOfTwo(call);
  return vectorize([width_bits = 8 * widthOf(call.type(0))](UInt64 value, UInt64 bit) -> UInt8 {
    if (bit >= width_bits)
      throw Error(ErrorCode::PARAMETER_OUT_OF_BOUND, "The bit to test must be from 0 to {}", width_bits - 1);
    return (value >> bit) & 1;
  })(call);
}

FunctionBinder testsBinder(std::string_view connective) {
  return [connective](Call& call) {
    call.expectCount(2, Call::kAnyNumber);
    std::vector<ExpressionPtr> tests;
    for (size_t i = 1; i < call.size(); ++i) tests.push_back(call.make("bitTest", {call[0], call[i]}));
    return tests.size() == 1 ? tests[0] : call.make(connective, std::move(tests));
  };
}

ExpressionPtr bindHammingDistance(Call& call) {
  resultOfTwo(call);
  for (const size_t i : {0, 1}) call.convert(i, TypeId::UInt64);
  return call.make("bitCount", {call.make("bitXor", call.arguments())});
}

FunctionBinder rotationBinder(bool left) {
  return [left](Call& call) -> BoundFunction {
    const DataType result = resultOfTwo(call);
    for (const size_t i : {0, 1}) call.convert(i, result);
    return {result, [left](Vectors in, size_t /*rows*/) {
              return dispatchWidth(widthOf(in[0].type()), [&]<class T> {
                const auto rotate = [left](T bits, T places) {
                  return std::rotl(bits, static_cast<int>(places % 64) * (left ? 1 : -1));
                };
                return pairwise<T>(in[0], in[1], rotate).reinterpret(in[0].type());
              });
            }};
  };
}

BoundFunction bindByteSwap(Call& call) {
  const PhysicalType type = onlyInteger(call);
  return {call.type(0), [type](Vectors in, size_t rows) {
            return dispatchWidth(widthOf(type), [&]<class T> {
              return mapRows(in, rows, [](T bits) -> T { return __builtin_bswap64(bits) >> (64 - 8 * sizeof(T)); })
                  .reinterpret(type);
            });
          }};
}
}  // namespace

void registerBits(FunctionRegistry& registry) {
  registry.add("bitAnd", "The bits that are set in both integers.", bindBitwise<std::bit_and<>>);
  registry.add("bitOr", "The bits that are set in either integer.", bindBitwise<std::bit_or<>>);
  registry.add("bitXor", "The bits that are set in just one of two integers.", bindBitwise<std::bit_xor<>>);
  registry.add("bitNot", "The integer with every bit flipped.", bindNot);
  registry.add("bitShiftLeft", "The integer's bits moved up by so many places.", shiftBinder(true));
  registry.add("bitShiftRight", "The integer's bits moved down by so many places, keeping its sign.",
               shiftBinder(false));
  registry.add("bitTest", "One bit of an integer, counted from 0.", bindTest);
  registry.add("bitTestAll", "Whether all the given bits of an integer are set.", testsBinder("and"));
  registry.add("bitTestAny", "Whether any of the given bits of an integer is set.", testsBinder("or"));
  registry.add("bitRotateLeft", "The integer's bits rotated up by so many places.", rotationBinder(true));
  registry.add("bitRotateRight", "The integer's bits rotated down by so many places.", rotationBinder(false));
  registry.add("bitHammingDistance", "In how many bits two integers differ.", bindHammingDistance);
  registry.add("byteSwap", "The integer with its bytes in reverse order.", bindByteSwap).anyCase();
  registry.add("bitCount", "How many bits of a number or string are set.", bindCount);
}
}  // namespace stoa
