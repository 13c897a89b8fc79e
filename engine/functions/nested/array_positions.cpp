// The functions that cut, pad or move an array's elements by their positions alone.
#include <algorithm>
#include "common/hash.h"
#include "common/types/supertype.h"
#include "common/vectors/vector_ops.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/nested/lists.h"

namespace stoa {
namespace {
ExpressionPtr literal(Int64 number) { return makeLiteral(Value(number)); }

/// Makes an integer argument an Int64. A larger number is as far out of any array's range as the largest Int64.
void convertToPosition(Call& call, size_t index, std::string_view takes) {
  call.expectTypes(call.type(index).isInteger(), takes);
  if (call.type(index).id() == TypeId::UInt64)
    call.arguments()[index] = call.make("least", {call[index], literal(INT64_MAX)});
  call.arguments()[index] = makeCast(call[index], TypeId::Int64, call.context());
}

/// A negative offset counts from the end, and a negative length leaves that much off the end.
Vector sliceLists(Vectors arguments, size_t rows) {
  Buffer<ListRef> slices(rows);
  for (size_t row = 0; row < rows; ++row) {
    const ListRef list = Reader<ListRef>(arguments[0])[row];
    const Int128 offset = Reader<Int64>(arguments[1])[row];
    const Int128 length = Reader<Int64>(arguments[2])[row];
    const Int128 start = offset > 0 ? offset - 1 : list.size + offset;
    const Int128 first = std::clamp<Int128>(start, 0, list.size);
    const Int128 end = std::clamp<Int128>(length >= 0 ? start + length : list.size + length, first, list.size);
    slices[row] = {static_cast<UInt32>(list.offset + first), static_cast<UInt32>(end - first)};
  }
  return Vector::list(std::move(slices), elementsOf(arguments[0]));
}

Binding bindSlice(Call& call) {
  constexpr std::string_view kTakes = "an Array, an offset and optionally a length";
  call.expectCount(2, 3);
  if (call.type(0).id() == TypeId::Nothing) return call[0];
  elementType(call, 0, kTakes);
  if (call.size() == 2) call.arguments().push_back(literal(INT64_MAX));
  for (const size_t i : {1, 2}) {
    if (call.type(i).isNullable())
      call.arguments()[i] = call.make("ifNull", {call[i], literal(i == 1 ? 1 : UINT32_MAX)});
    convertToPosition(call, i, kTakes);
  }
  return BoundFunction{call.type(0), sliceLists};
}

FunctionBinder pop(Int64 offset, Int64 length) {
  return [=](Call& call) {
    call.expectCount(1);
    elementType(call, 0);
    return call.make("arraySlice", {call[0], literal(offset), literal(length)});
  };
}

/// Appends the positions of one row's result.
using Move = void (*)(ListRef list, Int64 number, Selection& chosen);

BoundFunction bindMove(Call& call, Move move) {
  constexpr std::string_view kTakes = "an Array and an integer";
  call.expectCount(2);
  elementType(call, 0, kTakes);
  call.expectTypes(call.type(1).isInteger(), kTakes);
  call.convert(1, TypeId::Int64);
  const auto kernel = [move](Vectors arguments, size_t rows) {
    return chooseElements(elementsOf(arguments[0]), rows, [&](size_t row, Selection& chosen) {
      move(Reader<ListRef>(arguments[0])[row], Reader<Int64>(arguments[1])[row], chosen);
    });
  };
  return {call.type(0), kernel, true};
}

FunctionBinder moving(Move move) {
  return [move](Call& call) { return bindMove(call, move); };
}

template <int kDirection>
void rotate(ListRef list, Int64 steps, Selection& chosen) {
  if (list.size == 0) return;
  const size_t first = (kDirection * (steps % list.size) + list.size) % list.size;
  chooseRange(chosen, list.offset + first, list.size - first);
  chooseRange(chosen, list.offset, first);
}

void removeAt(ListRef list, Int64 position, Selection& chosen) {
  if (position == 0) throw Error(ErrorCode::ZERO_ARRAY_OR_TUPLE_INDEX, "An array's positions are counted from 1");
  const Int64 index = position < 0 ? list.size + position : position - 1;
  for (Int64 i = 0; i < list.size; ++i) {
    if (i != index) chosen.append(list.offset + i);
  }
}

void shuffle(ListRef list, Int64 seed, Selection& chosen) {
  const size_t first = chosen.size();
  chooseRange(chosen, list.offset, list.size);
  for (size_t i = 1; i < list.size; ++i)
    std::swap(chosen[first + i], chosen[first + hashWord(i, hashWord(seed)) % (i + 1)]);
}

BoundFunction bindShuffle(Call& call) {
  if (call.size() == 1) call.arguments().push_back(call.make("rand64", {}));
  return bindMove(call, shuffle);
}

ExpressionPtr bindRandomSample(Call& call) {
  call.expectCount(2);
  call.expectTypes(call.type(0).id() == TypeId::Array && call.type(1).isInteger() && !call.type(1).isSignedInteger(),
                   "an Array and an unsigned integer");
  return call.make("arraySlice", {call.make("arrayShuffle", {call[0]}), literal(1), call[1]});
}

BoundFunction bindReverse(Call& call) {
  call.expectCount(1);
  return {DataType::array(elementType(call, 0)), [](Vectors arguments, size_t rows) {
            return chooseElements(elementsOf(arguments[0]), rows, [&](size_t row, Selection& chosen) {
              const ListRef list = arguments[0].data<ListRef>()[row];
              for (size_t i = list.size; i > 0; --i) chosen.append(list.offset + i - 1);
            });
          }};
}

/// A run of positions, counted from 0, that may reach beyond an array at either end.
struct Window {
  Int128 first;
  Int128 size;
};
using PlaceWindow = Window (*)(Int128 array_size, Int128 number);

Vector cutAndPad(Vectors arguments, size_t rows, PlaceWindow place) {
  constexpr Int128 kMaxSize = 1'000'000'000;
  const Vector sources[] = {elementsOf(arguments[0]), arguments[2].base()};
  return chooseElements(concatenate(sources), rows, [&](size_t row, Selection& chosen) {
    const ListRef list = Reader<ListRef>(arguments[0])[row];
    const Window window = place(list.size, Reader<Int64>(arguments[1])[row]);
    if (window.size < 0 || window.size > kMaxSize) {
      throw Error(ErrorCode::TOO_LARGE_ARRAY_SIZE, "An array cannot have {} elements", window.size);
    }
    checkElementCount(chosen.size() + window.size);
    const size_t padding = sources[0].size() + arguments[2].baseRow(row);
    for (Int128 at = window.first; at < window.first + window.size; ++at) {
      chosen.append(at >= 0 && at < list.size ? list.offset + at : padding);
    }
  });
}

BoundFunction bindWindow(Call& call, PlaceWindow place) {
  constexpr std::string_view kTakes = "an Array, an integer and optionally a value to pad with";
  call.expectCount(2, 3);
  const DataType given = elementType(call, 0, kTakes);
  convertToPosition(call, 1, kTakes);
  if (call.size() == 2) call.arguments().push_back(makeConstant(given.defaultValue(), given));
  const DataType types[] = {given, call.type(2)};
  const DataType element = supertype(types);
  call.convert(0, DataType::array(element));
  call.convert(2, element);
  return {call.type(0), [place](Vectors arguments, size_t rows) { return cutAndPad(arguments, rows, place); }, true};
}

FunctionBinder windowed(PlaceWindow place) {
  return [place](Call& call) { return bindWindow(call, place); };
}

BoundFunction bindWithConstant(Call& call) {
  call.expectCount(2);
  call.expectTypes(call.type(0).isInteger(), "a size and a value");
  call.arguments().insert(call.arguments().begin(), makeConstant(Value(Value::List()), DataType::array(call.type(1))));
  return bindWindow(call, [](Int128 /*size*/, Int128 count) { return Window{0, count}; });
}

ExpressionPtr bindEmptyToSingle(Call& call) {
  call.expectCount(1);
  elementType(call, 0);
  return call.make("arrayResize", {call[0], call.make("greatest", {call.make("length", {call[0]}), literal(1)})});
}

ExpressionPtr bindZipUnaligned(Call& call) {
  call.expectCount(1, Call::kAnyNumber);
  std::vector<ExpressionPtr> sizes;
  for (size_t i = 0; i < call.size(); ++i) {
    const DataType element = elementType(call, i, "Arrays");
    call.convert(i, DataType::array(element.withNullable(!element.isNested())));
    sizes.push_back(call.make("length", {call[i]}));
  }
  const ExpressionPtr longest = call.make("greatest", std::move(sizes));
  for (ExpressionPtr& array : call.arguments()) array = call.make("arrayResize", {array, longest});
  return call.make("arrayZip", call.arguments());
}

Vector shingles(Vectors arguments, size_t rows) {
  Buffer<ListRef> lists(rows);
  Buffer<ListRef> runs;
  for (size_t row = 0; row < rows; ++row) {
    const ListRef list = Reader<ListRef>(arguments[0])[row];
    const Int64 length = Reader<Int64>(arguments[1])[row];
    if (length < 1 || length > list.size) {
      throw Error(ErrorCode::BAD_ARGUMENTS, "An array of {} elements has no shingles of length {}", list.size, length);
    }
    lists[row] = {static_cast<UInt32>(runs.size()), static_cast<UInt32>(list.size - length + 1)};
    checkElementCount(runs.size() + lists[row].size * length);
    for (UInt32 i = 0; i < lists[row].size; ++i) runs.append({list.offset + i, static_cast<UInt32>(length)});
  }
  return Vector::list(std::move(lists), Vector::list(std::move(runs), elementsOf(arguments[0])));
}

BoundFunction bindShingles(Call& call) {
  call.expectCount(2);
  call.expectTypes(call.type(0).id() == TypeId::Array && call.type(1).isInteger(), "an Array and a length");
  call.convert(1, TypeId::Int64);
  return {DataType::array(call.type(0)), shingles, true};
}
}  // namespace

void registerArrayPositions(FunctionRegistry& registry) {
  registry
      .add("arraySlice", "The elements from a position, counted from 1 or back from -1, optionally up to a length.",
           bindSlice)
      .alias("slice")
      .anyCase()
      .seesNulls();
  registry.add("arrayPopBack", "The array without its last element.", pop(1, -1));
  registry.add("arrayPopFront", "The array without its first element.", pop(2, INT64_MAX));
  registry.add("arrayRemoveAt", "The array without the element at a position.", moving(removeAt));
  registry.add("arrayReverse", "The array backwards.", bindReverse);
  registry.add("arrayRotateLeft", "The array with its first n elements moved to its end.", moving(rotate<1>));
  registry.add("arrayRotateRight", "The array with its last n elements moved to its start.", moving(rotate<-1>));
  registry.add("arrayShuffle", "The elements in a random order, or in the one that a seed stands for.", bindShuffle);
  registry.add("arrayRandomSample", "At most n of the elements, chosen at random.", bindRandomSample);
  registry
      .add("arrayResize",
           "The array cut or padded to a size, at its start if that is negative; optionally with a value.",
           windowed([](Int128 size, Int128 to) { return to < 0 ? Window{size + to, -to} : Window{0, to}; }))
      .seesNulls();
  registry
      .add("arrayShiftLeft", "The elements moved n places to the left, and padded, optionally with a value.",
           windowed([](Int128 size, Int128 steps) { return Window{steps, size}; }))
      .seesNulls();
  registry
      .add("arrayShiftRight", "The elements moved n places to the right, and padded, optionally with a value.",
           windowed([](Int128 size, Int128 steps) { return Window{-steps, size}; }))
      .seesNulls();
  registry.add("arrayWithConstant", "An array of n times a value: arrayWithConstant(n, x).", bindWithConstant)
      .seesNulls();
  registry.add("emptyArrayToSingle", "The array, or one default element if it is empty.", bindEmptyToSingle);
  registry.add("arrayZipUnaligned", "arrayZip, with the shorter arrays padded with NULLs.", bindZipUnaligned)
      .alias("zip")
      .anyCase();
  registry.add("arrayShingles", "All the runs of n neighbouring elements.", bindShingles);
}
}  // namespace stoa
