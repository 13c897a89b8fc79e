#include "engine/operators/grouping/group_table.h"
#include <algorithm>
#include "engine/operators/grouping/packed_rows.h"

namespace stoa {
namespace {
constexpr size_t kBatchKeys = 256;
constexpr size_t kPrefetchKeys = 8;
/// At most a third full: a probe that meets another key mispredicts a branch, which costs more than the memory.
constexpr size_t kSlotsPerGroup = 3;
constexpr size_t kMaxGroups = size_t{1} << 30;

/// Fills a new row, whose states are zero already unless the key brings its own.
inline void fillRow(UInt64* row, const UInt64* key, size_t stride, size_t row_words) {
  if (stride == row_words) return copyRow(row, key, stride);
#pragma clang loop vectorize(disable) unroll(disable)
  for (size_t i = 0; i < stride; ++i) row[i] = key[i];
}
}  // namespace

void GroupTable::reserve(size_t groups) {
  if (groups > kMaxGroups) throw Error(ErrorCode::TOO_MANY_ROWS, "One hash table would hold over {} keys", kMaxGroups);
  rows_.reserve(groups * row_words_);
  if (groups * kSlotsPerGroup <= slots_.size()) return;
  slots_ = {};
  slots_ = Buffer<UInt32>(std::bit_ceil(groups * kSlotsPerGroup), 0);
  const auto mask = static_cast<UInt32>(slots_.size() - 1);
  for (UInt32 group = 0; group < size_; ++group) {
    const auto hash = static_cast<UInt32>(hashWords(row(group), layout_->fixedWords()));
    UInt32 at = hash & mask;
    while (slots_[at] != 0) at = (at + 1) & mask;
    slots_[at] = (hash & ~mask) | (group + 1);
  }
}

void GroupTable::clear() {
  if (std::exchange(slots_used_, false)) std::fill(slots_.begin(), slots_.end(), 0);
  rows_.clear();
  size_ = 0;
}

void GroupTable::zeroNextRows(size_t count, size_t stride) {
  if (stride < row_words_) std::fill_n(row(size_), count * row_words_, 0);
}

template <class Words, class Matches>
size_t GroupTable::probe(const UInt64* keys, size_t stride, size_t count, UInt32* groups, UInt32* found, Words words,
                         const Matches& matches) {
  UInt32* const slots = slots_.data();
  UInt64* const rows = rows_.data();
  const auto mask = static_cast<UInt32>(slots_.size() - 1);
  const size_t row_words = row_words_;
  auto size = static_cast<UInt32>(size_);
  size_t found_count = 0;
  UInt32 hashes[kBatchKeys];
  for (size_t first = 0; first < count; first += kBatchKeys) {
    const size_t batch = std::min(kBatchKeys, count - first);
    for (size_t i = 0; i < batch; ++i) {
      hashes[i] = static_cast<UInt32>(hashWords(keys + (first + i) * stride, words));
      __builtin_prefetch(slots + (hashes[i] & mask));
    }
    for (size_t i = first; i < first + batch; ++i) {
      const UInt64* key = keys + i * stride;
      const UInt32 hash = hashes[i - first];
      for (UInt32 at = hash & mask;; at = (at + 1) & mask) {
        const UInt32 slot = slots[at];
        if (slot == 0) {
          fillRow(rows + size * row_words, key, stride, row_words);
          groups[i] = size++;
          slots[at] = (hash & ~mask) | size;
          break;
        }
        const UInt32 group = (slot & mask) - 1;
        if ((slot ^ hash) <= mask && equalWords(rows + group * row_words, key, words) &&
            matches(rows + group * row_words, key)) {
          groups[i] = group;
          found[found_count++] = static_cast<UInt32>(i);
          break;
        }
      }
    }
  }
  size_ = size;
  return found_count;
}

size_t GroupTable::findOrInsert(const UInt64* keys, size_t stride, size_t count, UInt32* groups, UInt32* found) {
  reserve(size_ + count);
  zeroNextRows(count, stride);
  slots_used_ = true;
  size_t found_count = dispatchWords(layout_->fixedWords(), [&](auto words) {
    return probe(keys, stride, count, groups, found, words, [](const UInt64*, const UInt64*) { return true; });
  });
  if (layout_->stringCount() > 0) found_count = verifyStrings(keys, stride, groups, {found, found_count});
  rows_.resize(size_ * row_words_);
  return found_count;
}

bool GroupTable::sameStrings(const UInt64* left, const UInt64* right) const {
  for (size_t string = 0; string < layout_->stringCount(); ++string) {
    const std::string_view a = layout_->stringAt(left, string);
    const std::string_view b = layout_->stringAt(right, string);
    if (a.data() != b.data() && a != b) return false;
  }
  return true;
}

/// Probing trusted the strings' hashes. Their bytes lie all over memory, so they are compared here, where they can be
/// fetched ahead, and the rare key that only had the same hash is looked up again.
size_t GroupTable::verifyStrings(const UInt64* keys, size_t stride, UInt32* groups, std::span<UInt32> found) {
  const auto prefetch = [&](const UInt64* key) {
    for (size_t string = 0; string < layout_->stringCount(); ++string) {
      const std::string_view text = layout_->stringAt(key, string);
      __builtin_prefetch(text.data());
      __builtin_prefetch(text.data() + text.size());
    }
  };
  size_t kept = 0;
  for (size_t at = 0; at < found.size(); ++at) {
    if (at + kPrefetchKeys < found.size()) {
      prefetch(keys + found[at + kPrefetchKeys] * stride);
      prefetch(row(groups[found[at + kPrefetchKeys]]));
    }
    const UInt32 i = found[at];
    const UInt64* key = keys + i * stride;
    UInt32 unused = 0;
    if (sameStrings(key, row(groups[i])) ||
        probe(key, stride, 1, groups + i, &unused, layout_->fixedWords(),
              [this](const UInt64* left, const UInt64* right) { return sameStrings(left, right); }) > 0) {
      found[kept++] = i;
    }
  }
  return kept;
}

void GroupTable::append(const UInt64* keys, size_t stride, size_t count, UInt32* groups) {
  rows_.extend(count * row_words_);
  zeroNextRows(count, stride);
  dispatchWords(stride, [&, row_words = row_words_, size = size_](auto words) {
    UInt64* __restrict target = row(size);
    for (size_t i = 0; i < count; ++i, target += row_words) {
      for (size_t word = 0; word < words; ++word) target[word] = keys[i * words + word];
      groups[i] = static_cast<UInt32>(size + i);
    }
  });
  size_ += count;
}
}  // namespace stoa
