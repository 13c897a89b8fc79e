// Builds list vectors from positions.
#include "engine/functions/nested/lists.h"
#include <algorithm>
#include <numeric>
#include "common/vectors/sorting.h"
#include "common/vectors/vector_ops.h"
#include "engine/expressions/masks.h"

namespace stoa {
DataType elementType(const Call& call, size_t index, std::string_view takes) {
  call.expectTypes(call.type(index).id() == TypeId::Array, takes);
  return call[index]->type.children()[0];
}

DataType sumType(const DataType& number) {
  if (number.isDecimal()) return DataType::decimal(kMaxDecimalDigits, number.scale());
  if (number.isFloat()) return TypeId::Float64;
  return number.isSignedInteger() ? TypeId::Int64 : TypeId::UInt64;
}

Vector withElements(const Vector& lists, const Vector& elements) {
  Buffer<ListRef> copy;
  copy.append(lists.base().span<ListRef>());
  const Vector result = Vector::list(std::move(copy), elements);
  return lists.isFlat() ? result : Vector::constant(result, lists.size());
}

void checkSameSize(ListRef one, ListRef other) {
  if (one.size == other.size) return;
  throw Error(ErrorCode::SIZES_OF_ARRAYS_DONT_MATCH, "Arrays that go together have {} and {} elements", one.size,
              other.size);
}

Vector zipLists(Vectors arguments) {
  const Vector first = packLists(flatten(arguments[0]));
  std::vector<Vector> fields{elementsOf(first)};
  for (const Vector& argument : arguments.subspan(1)) {
    const Vector packed = packLists(flatten(argument));
    for (size_t row = 0; row < first.size(); ++row) {
      checkSameSize(first.data<ListRef>()[row], packed.data<ListRef>()[row]);
    }
    fields.push_back(elementsOf(packed));
  }
  return withElements(first, Vector::structure(std::move(fields), elementsOf(first).size()));
}

Vector joinLists(Vectors arguments, size_t rows) {
  std::vector<Vector> elements(arguments.size());
  std::ranges::transform(arguments, elements.begin(), elementsOf);
  return chooseElements(concatenate(elements), rows, [&](size_t row, Selection& chosen) {
    size_t first = 0;
    for (const Vector& argument : arguments) {
      const ListRef list = Reader<ListRef>(argument)[row];
      chooseRange(chosen, first + list.offset, list.size);
      first += elementsOf(argument).size();
    }
  });
}

Selection rowsOfElements(const Vector& packed) {
  Selection owners(elementsOf(packed).size());
  for (size_t row = 0; row < packed.size(); ++row) {
    const ListRef list = packed.data<ListRef>()[row];
    std::fill_n(owners.data() + list.offset, list.size, row);
  }
  return owners;
}

// A stable sort of the whole block puts a row's equal elements together, the first of them first.
Selection firstEquals(const Vector& packed) {
  const SortColumn key{elementsOf(packed)};
  const Selection owners = rowsOfElements(packed);
  Selection firsts(owners.size());
  UInt32 first = kNoElement;
  for (const UInt32 at : sortRows({&key, 1}, owners.size())) {
    if (first == kNoElement || owners[first] != owners[at] || compareRows(key.values, first, key.values, at) != 0) {
      first = at;
    }
    firsts[at] = first;
  }
  return firsts;
}

Vector chooseElements(const Vector& elements, size_t rows, const std::function<void(size_t, Selection&)>& choose) {
  Buffer<ListRef> lists(rows);
  Selection chosen;
  for (size_t row = 0; row < rows; ++row) {
    const size_t first = chosen.size();
    choose(row, chosen);
    checkElementCount(chosen.size());
    lists[row] = {static_cast<UInt32>(first), static_cast<UInt32>(chosen.size() - first)};
  }
  return Vector::list(std::move(lists), gather(elements, chosen));
}

void chooseRange(Selection& chosen, size_t first, size_t count) {
  UInt32* positions = chosen.extend(count);
  std::iota(positions, positions + count, first);
}

Vector gatherOrDefault(const Vector& elements, Selection positions, const DataType& type) {
  const size_t rows = positions.size();
  Selection found;
  size_t count = 0;
  for (size_t row = 0; row < rows; ++row) {
    if (positions[row] == kNoElement) continue;
    found.append(row);
    positions[count++] = positions[row];
  }
  const Vector pieces[] = {gather(elements, Rows(positions).first(count)),
                           Vector::constant(type, type.defaultValue(), 1)};
  return count == rows ? pieces[0] : spread(concatenate(pieces), found, rows, count);
}

RowEquality::RowEquality(const Vector& left, const Vector& right) : left_(left), right_(right) {
  equal_ = [](const Vector& one, size_t row, const Vector& other, size_t other_row) {
    return compareRows(one, row, other, other_row) == 0;
  };
  if (left.nulls() || right.nulls() || isNested(left.type())) return;
  dispatchScalar(left.type(), [&]<class T> {
    equal_ = [](const Vector& one, size_t row, const Vector& other, size_t other_row) {
      return one.data<T>()[row] == other.data<T>()[other_row];
    };
  });
}
}  // namespace stoa
