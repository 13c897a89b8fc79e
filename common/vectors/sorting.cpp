// Sorts a column at a time: each key becomes 64-bit words that compare as its values do, and each word orders only
// the ranges of rows that all earlier words left tied.
#include "common/vectors/sorting.h"
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include "common/scheduler/task_group.h"

namespace stoa {
namespace {
struct Entry {
  UInt64 word;
  UInt32 row;
};

struct Range {
  UInt32 begin;
  UInt32 end;
};

template <class T>
UInt64 numberWord(T value, SortOrder order) {
  constexpr UInt64 kSignBit = UInt64{1} << 63;
  UInt64 word = 0;
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(value)) return order.nulls_first ? 0 : ~UInt64{0};
    const auto bits = std::bit_cast<UInt64>(static_cast<Float64>(value) + 0.0);  // Turns -0 into 0.
    word = bits & kSignBit ? ~bits : bits | kSignBit;
  } else {
    word = static_cast<UInt64>(static_cast<Int64>(value)) ^ (std::is_signed_v<T> ? kSignBit : 0);
  }
  return order.descending ? ~word : word;
}

/// The high or the low word of a flat vector's wide value.
UInt64 wideWord(const Vector& flat, size_t row, bool high, SortOrder order) {
  const UInt128 value = flat.data<UInt128>()[row];
  if (!high) return numberWord(static_cast<UInt64>(value), order);
  const auto word = static_cast<UInt64>(value >> 64);
  return flat.type() == PhysicalType::Int128 ? numberWord(static_cast<Int64>(word), order) : numberWord(word, order);
}

constexpr size_t kStringWordBytes = 7;

/// Seven bytes from `depth` on, then how many of them there are, or 8 if more follow.
UInt64 stringWord(std::string_view text, size_t depth, SortOrder order) {
  const size_t left = text.size() - depth;
  UInt64 word = 0;
  if (left > kStringWordBytes) {
    std::memcpy(&word, text.data() + depth, sizeof word);
    word = (__builtin_bswap64(word) & ~UInt64{0xFF}) | (kStringWordBytes + 1);
  } else {
    for (size_t i = 0; i < left; ++i) word |= UInt64{static_cast<UInt8>(text[depth + i])} << (56 - 8 * i);
    word |= left;
  }
  return order.descending ? ~word : word;
}

void insertionSort(std::span<Entry> entries) {
  for (size_t i = 1; i < entries.size(); ++i) {
    const Entry entry = entries[i];
    size_t at = i;
    for (; at > 0 && entries[at - 1].word > entry.word; --at) entries[at] = entries[at - 1];
    entries[at] = entry;
  }
}

/// A stable radix sort from the highest differing bit, which leaves all that lies past `limit` unsorted.
void sortEntries(std::span<Entry> entries, Entry* scratch, size_t limit) {
  if (entries.size() <= 32) return insertionSort(entries);
  if (entries.size() > kMaxBlockRows) checkCancelled();
  UInt64 min = entries[0].word;
  UInt64 max = min;
  bool sorted = true;
  for (const Entry& entry : entries) {
    sorted &= entry.word >= max;
    min = std::min(min, entry.word);
    max = std::max(max, entry.word);
  }
  if (sorted) return;
  const int shift = std::max(0, static_cast<int>(std::bit_width(max - min)) - 8);
  std::array<UInt32, 256> next{};
  for (const Entry& entry : entries) ++next[(entry.word - min) >> shift];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), UInt32{0});
  for (const Entry& entry : entries) scratch[next[(entry.word - min) >> shift]++] = entry;
  std::copy_n(scratch, entries.size(), entries.begin());
  for (size_t bucket = 0, begin = 0; shift > 0 && bucket < next.size() && begin < limit; begin = next[bucket++]) {
    if (next[bucket] - begin > 1) sortEntries(entries.subspan(begin, next[bucket] - begin), scratch, limit - begin);
  }
}

class Sorter {
 public:
  Sorter(size_t rows, size_t limit) : entries_(rows), scratch_(rows), limit_(limit) {
    for (UInt32 row = 0; row < rows; ++row) entries_[row].row = row;
    if (rows > 1 && limit > 0) ties_.append({0, static_cast<UInt32>(rows)});
  }

  void sortBy(const Vector& key, SortOrder order) {
    if (key.isConstant() || ties_.empty()) return;
    Buffer<Range> null_ties;
    if (key.mayHaveNulls()) {
      refine([&](UInt32 row) { return UInt64{key.isNull(row) != order.nulls_first}; });
      setAside(null_ties, [&](UInt32 row) { return key.isNull(row); });
    }
    if (isNested(key.type())) {
      sortByComparing(key, order);
    } else if (key.type() == PhysicalType::String) {
      sortByStrings(key, order);
    } else if (isWide(key.type())) {
      for (const bool high : {true, false}) {
        refine([&](UInt32 row) { return wideWord(key.base(), key.baseRow(row), high, order); });
      }
    } else {
      dispatchNumber(key.type(), [&]<class T> {
        const T* values = key.base().data<T>();
        const UInt32* codes = key.isFlat() ? nullptr : key.codes();
        refine([=](UInt32 row) { return numberWord(values[codes ? codes[row] : row], order); });
      });
    }
    ties_.append(null_ties);
  }

  Selection finish() const {
    Selection rows(std::min(limit_, entries_.size()));
    for (size_t i = 0; i < rows.size(); ++i) rows[i] = entries_[i].row;
    return rows;
  }

 private:
  std::span<Entry> entriesOf(Range range) { return {entries_.data() + range.begin, range.end - range.begin}; }

  template <class WordOf>
  void refine(const WordOf& word_of) {
    for (const Range range : ties_) {
      for (Entry& entry : entriesOf(range)) entry.word = word_of(entry.row);
    }
    sortTiesByWord();
  }

  void sortTiesByWord() {
    checkCancelled();
    for (const Range range : std::exchange(ties_, {})) {
      sortEntries(entriesOf(range), scratch_.data(), limit_ - range.begin);
      for (UInt32 begin = range.begin, end = begin; begin < range.end && begin < limit_; begin = end) {
        while (end < range.end && entries_[end].word == entries_[begin].word) ++end;
        if (end - begin > 1) ties_.append({begin, end});
      }
    }
  }

  /// Moves the ties whose first row is `settled` to `aside`.
  template <class Predicate>
  void setAside(Buffer<Range>& aside, const Predicate& settled) {
    for (const Range range : std::exchange(ties_, {}))
      (settled(entries_[range.begin].row) ? aside : ties_).append(range);
  }

  void sortByStrings(const Vector& key, SortOrder order) {
    const auto* values = key.base().data<std::string_view>();
    Buffer<Range> equal;
    for (size_t depth = 0; !ties_.empty(); depth += kStringWordBytes) {
      refine([&](UInt32 row) { return stringWord(values[key.baseRow(row)], depth, order); });
      setAside(equal, [&](UInt32 row) { return values[key.baseRow(row)].size() <= depth + kStringWordBytes; });
    }
    ties_ = std::move(equal);
  }

  /// Ranks each tie's rows by comparing them, and uses the ranks as words.
  void sortByComparing(const Vector& key, SortOrder order) {
    const auto less = [&](const Entry& a, const Entry& b) { return compareRows(key, a.row, key, b.row, order) < 0; };
    for (const Range range : ties_) {
      const std::span<Entry> tie = entriesOf(range);
      std::stable_sort(tie.begin(), tie.end(), less);
      tie[0].word = 0;
      for (size_t i = 1; i < tie.size(); ++i) tie[i].word = tie[i - 1].word + less(tie[i - 1], tie[i]);
    }
    sortTiesByWord();
  }

  Buffer<Entry> entries_;
  Buffer<Entry> scratch_;
  Buffer<Range> ties_;  ///< Ranges of two or more entries that begin before the limit.
  size_t limit_;
};

template <class T>
int threeWay(const T& left, const T& right) {
  return (right < left) - (left < right);
}

int compareLists(const Vector& left, size_t left_row, const Vector& right, size_t right_row, SortOrder order) {
  const ListRef a = left.data<ListRef>()[left_row];
  const ListRef b = right.data<ListRef>()[right_row];
  for (size_t i = 0; i < std::min(a.size, b.size); ++i) {
    if (const int result = compareRows(left.children()[0], a.offset + i, right.children()[0], b.offset + i, order)) {
      return result;
    }
  }
  return order.descending ? threeWay(b.size, a.size) : threeWay(a.size, b.size);
}
}  // namespace

Selection sortRows(std::span<const SortColumn> keys, size_t rows, size_t limit) {
  STOA_CHECK(rows <= UINT32_MAX);
  Sorter sorter(rows, limit);
  for (const SortColumn& key : keys) sorter.sortBy(key.values, key.order);
  return sorter.finish();
}

int compareRows(const Vector& left, size_t left_row, const Vector& right, size_t right_row, SortOrder order) {
  if (!left.isFlat() || !right.isFlat()) {
    return compareRows(left.base(), left.baseRow(left_row), right.base(), right.baseRow(right_row), order);
  }
  if (left.isNull(left_row) || right.isNull(right_row)) {
    return threeWay(left.isNull(left_row) != order.nulls_first, right.isNull(right_row) != order.nulls_first);
  }
  if (left.type() == PhysicalType::List) return compareLists(left, left_row, right, right_row, order);
  if (left.type() == PhysicalType::Struct) {
    for (size_t i = 0; i < left.children().size(); ++i) {
      if (const int result = compareRows(left.children()[i], left_row, right.children()[i], right_row, order)) {
        return result;
      }
    }
    return 0;
  }
  if (left.type() == PhysicalType::String) {
    const int result = left.data<std::string_view>()[left_row].compare(right.data<std::string_view>()[right_row]);
    return order.descending ? threeWay(0, result) : result;
  }
  if (isWide(left.type())) {
    const auto compare = [&](bool high) {
      return threeWay(wideWord(left, left_row, high, order), wideWord(right, right_row, high, order));
    };
    return compare(true) != 0 ? compare(true) : compare(false);
  }
  return dispatchNumber(left.type(), [&]<class T> {
    return threeWay(numberWord(left.data<T>()[left_row], order), numberWord(right.data<T>()[right_row], order));
  });
}
}  // namespace stoa
