#include "engine/operators/joins/key_matcher.h"
#include <algorithm>
#include "common/bisect.h"
#include "common/vectors/columns_at.h"
#include "common/vectors/vector_ops.h"
#include "engine/operators/grouping/packed_rows.h"

namespace stoa {
KeyMatcher::KeyMatcher(const JoinTable& table, const Block& block, const JoinColumns& columns)
    : table_(table),
      keys_(table.layout().prepare(columnsAt(block, columns.keys))),
      packed_(block.rows * table.layout().keyWords()) {
  table.layout().pack(keys_, 0, block.rows, packed_.data());
  ranges_ = table.findRanges(packed_.data(), block.rows);
  const Buffer<UInt8> has_null = markNullKeys(block, columns.never_null);
  for (size_t row = 0; row < has_null.size(); ++row) {
    if (has_null[row]) ranges_[row].end = ranges_[row].begin;
  }
}

void KeyMatcher::skipWhile(const std::function<bool(UInt32, UInt32)>& is_before) {
  for (UInt32 row = 0; row < ranges_.size(); ++row) {
    const auto is_skipped = [&](size_t entry) { return is_before(row, table_.rowOf(table_.entry(entry))); };
    ranges_[row].begin = static_cast<UInt32>(firstFailing(ranges_[row].begin, ranges_[row].end, is_skipped));
  }
}

bool KeyMatcher::sameStrings(const UInt64* key, const UInt64* entry) const {
  const KeyLayout& layout = table_.layout();
  for (size_t string = 0; string < layout.stringCount(); ++string) {
    if (layout.stringAt(key, string) != layout.stringAt(entry, string)) return false;
  }
  return true;
}

RowPairs KeyMatcher::next(UInt32 per_row) {
  constexpr UInt32 kPrefetchRows = 16;
  const size_t key_words = table_.layout().keyWords();
  const size_t stride = table_.entryWords();
  const bool has_strings = table_.layout().stringCount() > 0;
  const auto rows = static_cast<UInt32>(ranges_.size());
  const UInt64* entries = table_.entry(0);
  JoinTable::Range* ranges = ranges_.data();
  const size_t capacity = std::min<size_t>(kMaxBlockRows, size_t{rows} * std::min<size_t>(per_row, 64));
  RowPairs pairs{Selection(capacity), Selection(capacity)};
  UInt32* __restrict left = pairs.left.data();
  UInt32* __restrict right = pairs.right.data();
  size_t count = 0;
  UInt32 row = row_;
  dispatchWords(table_.layout().fixedWords(), [&](auto words) {
    // A row without a pair takes room too, since an outer join makes one for it.
    for (size_t room = capacity; row < rows && room > 0; ++row) {
      if (row + kPrefetchRows < rows) __builtin_prefetch(entries + ranges[row + kPrefetchRows].begin * stride);
      const UInt64* key = packed_.data() + row * key_words;
      const size_t first = count;
      const size_t limit = first + std::min<size_t>(per_row, room);
      auto [at, end] = ranges[row];
      for (; at < end && count < limit; ++at) {
        const UInt64* entry = entries + at * stride;
        left[count] = row;
        right[count] = static_cast<UInt32>(entry[key_words]);
        count += equalWords(key, entry, words) && (!has_strings || sameStrings(key, entry));
      }
      if (at < end && count - first < per_row) {
        ranges[row].begin = at;
        break;
      }
      room -= std::max<size_t>(1, count - first);
    }
  });
  row_ = row;
  pairs.left.resize(count);
  pairs.right.resize(count);
  return pairs;
}
}  // namespace stoa
