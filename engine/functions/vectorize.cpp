// The parts of vectorize that do not depend on the body.
#include "engine/functions/vectorize.h"
#include "common/vectors/vector_ops.h"

namespace stoa {
namespace {
bool accepts(const Signature& signature, size_t index, const DataType& argument) {
  const PhysicalType parameter = signature.parameters[index];
  if (argument.id() == TypeId::Nothing) return true;
  if (parameter == PhysicalType::String)
    return argument.isStringOrFixedString() || (signature.takes_enums && index == 0 && argument.isEnum());
  if (isInteger(parameter)) return signature.takes_floats ? argument.isNumber() : argument.isInteger();
  return argument.isNumber() || argument.isDecimal();
}

std::string describe(const Signature& signature) {
  std::string text;
  for (size_t i = 0; i < signature.parameters.size(); ++i) {
    const PhysicalType parameter = signature.parameters[i];
    if (i > 0) text += i + 1 == signature.parameters.size() ? " and " : ", ";
    if (i + signature.defaults.size() >= signature.parameters.size()) text += "optionally ";
    text += parameter == PhysicalType::String ? "a String" : isInteger(parameter) ? "an integer" : "a number";
  }
  return text;
}
}  // namespace

void StringPieces::endRow() {
  checkElementCount(pieces_.size());
  lists_.append(ListRef{static_cast<UInt32>(row_begin_), static_cast<UInt32>(size())});
  row_begin_ = pieces_.size();
}

Vector StringPieces::finish(Vectors arguments) && {
  return Vector::list(std::move(lists_), viewsInto(arguments, std::move(pieces_)));
}

Vector viewsInto(Vectors arguments, Buffer<std::string_view> views) {
  std::vector<Vector> strings;
  for (const Vector& argument : arguments) {
    if (argument.type() == PhysicalType::String) strings.push_back(argument);
  }
  return Vector::strings(std::move(views), strings.empty() ? StringOwner() : combineStringOwners(strings));
}

BoundFunction Signature::operator()(Call& call) const {
  call.expectCount(parameters.size() - defaults.size(), parameters.size());
  for (size_t i = 0; i < call.size(); ++i) {
    if (!accepts(*this, i, call.type(i))) call.rejectTypes(describe(*this));
  }
  while (call.size() < parameters.size()) {
    call.arguments().push_back(makeLiteral(defaults[parameters.size() - 1 - call.size()]));
  }
  for (size_t i = 0; i < call.size(); ++i) {
    if (call.type(i).id() != TypeId::FixedString)
      call.convert(i, DataType::of(parameters[i]));  // A cast would trim it.
  }
  if (function.result.isNested()) {  // An array cannot be NULL, so a NULL string counts as an empty one.
    for (ExpressionPtr& argument : call.arguments()) {
      if (argument->type.isString() && argument->type.isNullable())
        argument = call.make("ifNull", {argument, makeLiteral(Value(""))});
    }
  }
  return function;
}

Signature Signature::withDefault(Value value) && {
  defaults.push_back(std::move(value));
  return std::move(*this);
}

Signature Signature::increasing() && {
  function.monotonicity = alwaysIncreasing;
  return std::move(*this);
}

Signature Signature::takingEnums() && {
  takes_enums = true;
  return std::move(*this);
}

Signature Signature::takingFloats() && {
  takes_floats = true;
  return std::move(*this);
}

Vector detail::Output<std::string&>::fillErased(size_t rows, const void* state,
                                                void (*compute)(const void*, size_t, std::string&)) {
  StringBuilder strings(rows);
  std::string text;
  for (size_t row = 0; row < rows; ++row) {
    text.clear();
    compute(state, row, text);
    strings.append(text);
  }
  return std::move(strings).finish();
}

Signature detail::makeSignature(std::span<const PhysicalType> parameters, DataType result, Kernel kernel,
                                bool can_throw) {
  return {{parameters.begin(), parameters.end()}, {std::move(result), std::move(kernel), can_throw}};
}
}  // namespace stoa
