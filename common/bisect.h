// Binary search over numbers that stand for rows, where there is no container to search.
#pragma once
#include <cstddef>

namespace stoa {
/// The first number from `begin` that fails `holds`, which all later ones do too; `end` if none before it does.
template <class Predicate>
size_t firstFailing(size_t begin, size_t end, const Predicate& holds) {
  while (begin < end) {
    const size_t middle = begin + (end - begin) / 2;
    if (holds(middle)) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}
}  // namespace stoa
