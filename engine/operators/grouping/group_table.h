// The hash table behind GROUP BY and DISTINCT.
#pragma once
#include "engine/operators/grouping/key_layout.h"

namespace stoa {
/// Rows in one array, and an open-addressing index over them. A group is a row's number.
class GroupTable {
 public:
  /// `layout` must outlive the table. A row is its key, then zeros, `row_words` in all.
  GroupTable(const KeyLayout& layout, size_t row_words) : layout_(&layout), row_words_(row_words) {}

  /// Finds or adds the group of each of `count` keys that lie `stride` words apart in a Buffer. A new group's row
  /// begins as a copy of those words. Returns how many keys found their group there already, and lists them in `found`.
  size_t findOrInsert(const UInt64* keys, size_t stride, size_t count, UInt32* groups, UInt32* found);
  /// Adds a group for each key without looking. Only clear() makes the table fit for findOrInsert() again.
  void append(const UInt64* keys, size_t stride, size_t count, UInt32* groups);
  void reserve(size_t groups);
  /// Makes room for append() to add so many groups.
  void reserveRows(size_t more) { rows_.reserve((size_ + more) * row_words_); }
  void clear();

  size_t size() const { return size_; }
  size_t rowWords() const { return row_words_; }
  UInt64* row(size_t group) { return rows_.data() + group * row_words_; }
  Buffer<UInt64> releaseRows() && { return std::move(rows_); }

 private:
  template <class Words, class Matches>
  size_t probe(const UInt64* keys, size_t stride, size_t count, UInt32* groups, UInt32* found, Words words,
               const Matches& matches);
  size_t verifyStrings(const UInt64* keys, size_t stride, UInt32* groups, std::span<UInt32> found);
  bool sameStrings(const UInt64* left, const UInt64* right) const;
  void addRows(const UInt64* keys, size_t stride, Rows listed);

  const KeyLayout* layout_;
  size_t row_words_;
  size_t size_ = 0;
  Buffer<UInt64> rows_;
  Buffer<UInt32> slots_;  ///< A group plus 1, or 0 if free.
  bool slots_used_ = false;
};
}  // namespace stoa
