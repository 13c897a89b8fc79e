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

Vector withElements(const Vector& lists, const Vector& elements) {
  Buffer<ListRef> copy;
  copy.append(lists.base().span<ListRef>());
  const Vector result = Vector::list(std::move(copy), elements);
  return lists.isFlat() ? result : Vector::constant(result, lists.size());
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
