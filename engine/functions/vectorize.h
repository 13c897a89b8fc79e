// Turns the logic for one row into a function over vectors.
//
// A body is a lambda whose parameters are numbers and std::string_view. It gives its result in one of these ways:
//
//   returns a number                          that number type
//   returns std::string_view                  a String that is a piece of an argument or static text: no copy
//   returns std::optional of either           the same, Nullable
//   fills a last parameter `std::string&`     a new String
//   fills a last parameter `StringPieces&`    an Array(String) of pieces of the arguments
//
// Mark it noexcept if no value makes it fail. It may then be run on NULL slots and unused dictionary entries.
// One that allocates can always meet a memory limit, and so is not noexcept: it uses vectorizeInfallible.
#pragma once
#include <optional>
#include "common/vectors/string_builder.h"
#include "engine/functions/function.h"

namespace stoa {
/// Reads a flat or a constant vector by row.
template <class T>
class Reader {
 public:
  explicit Reader(const Vector& vector) : data_(vector.base().data<T>()), row_mask_(vector.isFlat() ? SIZE_MAX : 0) {}
  T operator[](size_t row) const { return data_[row & row_mask_]; }

 private:
  const T* data_;
  size_t row_mask_;
};

/// The elements of the array that a body is making.
class StringPieces {
 public:
  void add(std::string_view piece) { pieces_.append(piece); }
  /// In this row's array so far.
  size_t size() const { return pieces_.size() - row_begin_; }

  void endRow();
  Vector finish(Vectors arguments) &&;

 private:
  size_t row_begin_ = 0;
  Buffer<std::string_view> pieces_;
  Buffer<ListRef> lists_;
};

/// Views that point into the strings of `arguments`.
Vector viewsInto(Vectors arguments, Buffer<std::string_view> views);

/// A function with fixed parameter types. As a binder it checks the arguments and converts them: an integer parameter
/// takes any integer, a float parameter any number or Decimal, and a string parameter a FixedString with its padding.
struct Signature {
  BoundFunction operator()(Call& call) const;
  /// Makes the last parameter that has no default yet optional.
  Signature withDefault(Value value) &&;
  Signature increasing() &&;
  /// Lets the first parameter take an Enum, as its names.
  Signature takingEnums() &&;
  /// Lets integer parameters take floats, without their fractions.
  Signature takingFloats() &&;

  std::vector<PhysicalType> parameters;
  BoundFunction function;
  std::vector<Value> defaults;  ///< From the last parameter backwards.
  bool takes_enums = false;
  bool takes_floats = false;
};

namespace detail {
/// Stores `compute(row)` for every row, and knows the type that this makes.
template <class Result>
struct Output {
  static DataType type() { return DataType::of(physicalTypeOf<Result>()); }
  static Vector fill(Vectors arguments, size_t rows, const auto& compute) {
    Buffer<Result> results(rows);
    Result* __restrict out = results.data();
    for (size_t row = 0; row < rows; ++row) out[row] = compute(row);
    if constexpr (FixedWidth<Result>) {
      return Vector::flat(std::move(results));
    } else {
      return viewsInto(arguments, std::move(results));
    }
  }
};

template <class Result>
struct Output<std::optional<Result>> {
  static DataType type() { return Output<Result>::type().withNullable(); }
  static Vector fill(Vectors arguments, size_t rows, const auto& compute) {
    Buffer<UInt8> nulls(rows);
    const Vector values = Output<Result>::fill(arguments, rows, [&](size_t row) {
      const std::optional<Result> result = compute(row);
      nulls[row] = !result;
      return result.value_or(Result());
    });
    return values.withNulls(Vector::flat(std::move(nulls)));
  }
};

template <>
struct Output<std::string&> {
  static DataType type() { return TypeId::String; }
  /// Not a template, to keep the build quick: beside the copy, one indirect call a row costs little.
  static Vector fillErased(size_t rows, const void* state, void (*compute)(const void*, size_t, std::string&));
  template <class Compute>
  static Vector fill(Vectors /*arguments*/, size_t rows, const Compute& compute) {
    return fillErased(rows, &compute, [](const void* state, size_t row, std::string& out) {
      (*static_cast<const Compute*>(state))(row, out);
    });
  }
};

template <>
struct Output<StringPieces&> {
  static DataType type() { return DataType::array(TypeId::String); }
  static Vector fill(Vectors arguments, size_t rows, const auto& compute) {
    StringPieces pieces;
    for (size_t row = 0; row < rows; ++row) {
      compute(row, pieces);
      pieces.endRow();
    }
    return std::move(pieces).finish(arguments);
  }
};

template <class Result, class... Inputs>
struct Loop {
  using Out = Output<Result>;
  static constexpr PhysicalType kParameters[] = {physicalTypeOf<Inputs>()...};

  template <class Body>
  static Vector run(const Body& body, Vectors arguments, size_t rows) {
    const Vector* next = arguments.data();
    if constexpr (sizeof...(Inputs) == 1) {
      return over(body, arguments, rows, next->data<Inputs>()...);
    } else {
      return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
        return over(body, arguments, rows, Reader<Inputs>(next[kIndex])...);
      }(std::index_sequence_for<Inputs...>());
    }
  }
  static Vector over(const auto& body, Vectors arguments, size_t rows, auto... inputs) {
    return Out::fill(arguments, rows, [=, &body](size_t row, auto&... out) { return body(inputs[row]..., out...); });
  }
};

/// Moves a body's parameters into a Loop one by one. A last one that is a reference is the result.
template <class Done, class... Rest>
struct Deduce {
  using Type = Done;
};
template <class Result, class... Inputs, class Next, class... Rest>
struct Deduce<Loop<Result, Inputs...>, Next, Rest...> : Deduce<Loop<Result, Inputs..., Next>, Rest...> {};
template <class... Inputs, class Out>
struct Deduce<Loop<void, Inputs...>, Out&> : Deduce<Loop<Out&, Inputs...>> {};

template <class Method>
struct Shape;
template <class Body, class Result, class... Parameters, bool kNoexcept>
struct Shape<Result (Body::*)(Parameters...) const noexcept(kNoexcept)> : Deduce<Loop<Result>, Parameters...> {
  static_assert(!kNoexcept || !std::is_void_v<Result>,
                "A body that fills its result allocates: see vectorizeInfallible");
  static constexpr bool kCanThrow = !kNoexcept;
};
template <auto kFunction>
struct Calling;
template <class Result, class... Parameters, bool kNoexcept, Result (*kFunction)(Parameters...) noexcept(kNoexcept)>
struct Calling<kFunction> {
  Result operator()(Parameters... values) const noexcept(kNoexcept) { return kFunction(values...); }
};

template <class Body>
using ShapeOf = Shape<decltype(&Body::operator())>;

using PlainKernel = Vector (*)(Vectors, size_t);
Signature makeSignature(std::span<const PhysicalType> parameters, DataType result, Kernel kernel, bool can_throw);
}  // namespace detail

/// Runs `body` over vectors whose physical types are exactly its parameters'. Further vectors are ignored.
template <class Body>
Vector mapRows(Vectors arguments, size_t rows, const Body& body) {
  return detail::ShapeOf<Body>::Type::run(body, arguments, rows);
}

/// mapRows as a kernel, for binders that check and convert the arguments themselves.
template <class Body>
Kernel kernelOf(Body body) {
  if constexpr (std::is_empty_v<Body>) {  // A function pointer spares the build one more kind of std::function.
    return static_cast<detail::PlainKernel>([](Vectors in, size_t rows) { return mapRows(in, rows, Body()); });
  } else {
    return [body = std::move(body)](Vectors in, size_t rows) { return mapRows(in, rows, body); };
  }
}

/// A whole function, ready for FunctionRegistry::add. Within a binder, `vectorize(body)(call)` binds it.
template <class Body>
Signature vectorize(Body body) {
  using Shape = detail::ShapeOf<Body>;
  return detail::makeSignature(Shape::Type::kParameters, Shape::Type::Out::type(), kernelOf(std::move(body)),
                               Shape::kCanThrow);
}

/// The same for a named function in place of a lambda.
template <auto kFunction>
Signature vectorize() {
  return vectorize(detail::Calling<kFunction>());
}

/// For a body that no value makes fail, but that allocates.
template <class Body>
Signature vectorizeInfallible(Body body) {
  Signature signature = vectorize(std::move(body));
  signature.function.can_throw = false;
  return signature;
}

template <auto kFunction>
Signature vectorizeInfallible() {
  return vectorizeInfallible(detail::Calling<kFunction>());
}
}  // namespace stoa
