// What the functions of arrays and maps share. Most only choose which elements go where, so one kernel serves all
// types.
#pragma once
#include "engine/functions/vectorize.h"

namespace stoa {
/// The elements that a flat or constant vector's lists refer to.
inline const Vector& elementsOf(const Vector& lists) { return lists.base().children()[0]; }

/// The type of an argument's elements. Throws, saying what the function `takes`, unless it is an Array.
DataType elementType(const Call& call, size_t index, std::string_view takes = "an Array");

/// What a sum of numbers of this type is kept in.
DataType sumType(const DataType& number);

/// The same lists over other elements, which are as many.
Vector withElements(const Vector& lists, const Vector& elements);

/// Packed lists of tuples, each with one element of every argument. Throws unless a row's lists are of one size.
Vector zipLists(Vectors arguments);
/// Packed lists with the elements of all the arguments, one after the other.
Vector joinLists(Vectors arguments, size_t rows);
/// For each element of packed lists, the row that it belongs to.
Selection rowsOfElements(const Vector& packed);
/// For each element of packed lists, the position of the first in its list that equals it. NULL equals NULL.
Selection firstEquals(const Vector& packed);
/// Throws unless two lists that go together are of one size.
void checkSameSize(ListRef one, ListRef other);

/// Makes one list a row. `choose` appends the positions in `elements` of that row's.
Vector chooseElements(const Vector& elements, size_t rows,
                      const std::function<void(size_t row, Selection& chosen)>& choose);
void chooseRange(Selection& chosen, size_t first, size_t count);

constexpr UInt32 kNoElement = UINT32_MAX;
/// As gather, with the default of `type` for kNoElement.
Vector gatherOrDefault(const Vector& elements, Selection positions, const DataType& type);

/// Tells whether rows of two flat vectors of one type are equal. NULL equals NULL.
class RowEquality {
 public:
  RowEquality(const Vector& left, const Vector& right);
  bool operator()(size_t left_row, size_t right_row) const { return equal_(left_, left_row, right_, right_row); }

 private:
  const Vector& left_;
  const Vector& right_;
  bool (*equal_)(const Vector&, size_t, const Vector&, size_t);
};
}  // namespace stoa
