// The checks and conversions that binders share.
#include "engine/functions/function.h"
#include <numeric>
#include "common/types/supertype.h"
#include "engine/functions/mixed_numbers.h"

namespace stoa {
Monotonicity alwaysIncreasing(const Value& /*low*/, const Value& /*high*/) { return Monotonicity::Increasing; }

void checkStringSize(size_t bytes) {
  constexpr size_t kMaxBytes = size_t{1} << 30;
  if (bytes <= kMaxBytes) return;
  throw Error(ErrorCode::TOO_LARGE_STRING_SIZE, "A string would take {} bytes, and the limit is {}", bytes, kMaxBytes);
}

void checkElementCount(size_t elements) {
  constexpr size_t kMaxElements = 500'000'000;
  if (elements <= kMaxElements) return;
  throw Error(ErrorCode::ARGUMENT_OUT_OF_BOUND, "One block's arrays would have {} elements, and the limit is {}",
              elements, kMaxElements);
}

DataType Call::type(size_t index) const {
  return sees_nulls_ ? arguments_[index]->type : arguments_[index]->type.plain();
}

std::vector<DataType> Call::types() const {
  std::vector<DataType> all;
  all.reserve(size());
  for (size_t index = 0; index < size(); ++index) all.push_back(type(index));
  return all;
}

const Value& Call::constant(size_t index) const {
  const ExpressionPtr& argument = arguments_[index];
  if (argument->isConstant()) return argument->value;
  if (argument->deterministic && columnsOf(*argument).empty()) evaluateConstant(argument);  // Has a better error.
  throw Error(ErrorCode::ILLEGAL_COLUMN, "Argument {} of function {} must be a constant", index + 1, name_);
}

const std::string& Call::constantString(size_t index) const {
  if (!type(index).isString() || constant(index).isNull())
    rejectTypes(fmt::format("a String as argument {}", index + 1));
  return constant(index).string();
}

Int64 Call::constantInteger(size_t index) const {
  if (!type(index).isInteger() || constant(index).isNull()) {
    rejectTypes(fmt::format("an integer as argument {}", index + 1));
  }
  return constant(index) > Value(INT64_MAX) ? INT64_MAX : constant(index).as<Int64>();
}

void Call::expectCount(size_t min, size_t max) const {
  if (size() >= min && size() <= max) return;
  const std::string wanted = min == max          ? std::to_string(min)
                             : max == kAnyNumber ? fmt::format("at least {}", min)
                                                 : fmt::format("{} to {}", min, max);
  throw Error(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
              "Number of arguments for function {} doesn't match: passed {}, should be {}", name_, size(), wanted);
}

void Call::expectTypes(bool accepted, std::string_view takes) const {
  if (!accepted) rejectTypes(takes);
}

void Call::rejectTypes(std::string_view takes) const {
  std::string given;
  for (const ExpressionPtr& argument : arguments_) given += (given.empty() ? "" : ", ") + argument->type.name();
  throw Error(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT, "Illegal types ({}) of arguments of function {}, which takes {}",
              given, name_, takes);
}

void Call::convert(size_t index, const DataType& type) {
  ExpressionPtr& argument = arguments_[index];
  DataType target = type;
  if (!sees_nulls_ && !type.isNested()) {
    target = type.withNullable(argument->type.isNullable()).withLowCardinality(argument->type.isLowCardinality());
  }
  argument = makeCast(argument, target, context_);
}

DataType Call::convertToSupertype(std::span<const size_t> indexes) {
  std::vector<DataType> candidates;
  candidates.reserve(indexes.size());
  for (const size_t index : indexes) candidates.push_back(type(index));
  std::optional<DataType> shared = findSupertype(candidates);
  if (!shared) {  // A large literal is UInt64 by default, but may as well be Int64.
    for (size_t i = 0; i < indexes.size(); ++i) {
      const bool fits = isConstant(indexes[i]) && constant(indexes[i]) <= Value(INT64_MAX);
      if (fits && candidates[i] == TypeId::UInt64) candidates[i] = TypeId::Int64;
    }
    shared = sharedType(candidates);
  }
  for (const size_t index : indexes) {
    arguments_[index] = checkedFor(*shared, arguments_[index], context_);
    convert(index, *shared);
  }
  return *shared;
}

DataType Call::convertAllToSupertype() {
  std::vector<size_t> indexes(size());
  std::iota(indexes.begin(), indexes.end(), 0);
  return convertToSupertype(indexes);
}

ExpressionPtr Call::make(std::string_view function, std::vector<ExpressionPtr> arguments) const {
  return makeCall(function, std::move(arguments), context_);
}
}  // namespace stoa
