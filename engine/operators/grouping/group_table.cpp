#include "engine/operators/grouping/group_table.h"
#include <algorithm>
#include <numeric>
#include "engine/operators/grouping/packed_rows.h"

namespace stoa {
namespace {
constexpr size_t kBatchKeys = 1024;
constexpr size_t kPrefetchKeys = 8;
/// At most a third full: each meeting with another key costs a look at its row.
constexpr size_t kSlotsPerGroup = 3;
constexpr size_t kMaxGroups = size_t{1} << 30;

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
    slots_[at] = group + 1;
  }
}

void GroupTable::clear() {
  if (std::exchange(slots_used_, false)) std::fill(slots_.begin(), slots_.end(), 0);
  rows_.clear();
  size_ = 0;
}

void GroupTable::addRows(const UInt64* keys, size_t stride, Rows listed) {
  const size_t row_words = row_words_;
  UInt64* __restrict target = row(size_);
  size_ += listed.size();
  if (stride == row_words) {
    for (const UInt32 key : listed) copyRow(std::exchange(target, target + stride), keys + key * stride, stride);
    return;
  }
  std::fill_n(target, listed.size() * row_words, 0);
  dispatchWords(stride, [&](auto words) {
    for (const UInt32 key : listed) {
      for (size_t word = 0; word < words; ++word) target[word] = keys[key * words + word];
      target += row_words;
    }
  });
}

/// Goes in rounds over a batch of keys, each round one slot further for those that met another key. No loop branches on
/// the data, since whether a key is new cannot be predicted.
template <class Words, class Matches>
size_t GroupTable::probe(const UInt64* keys, size_t stride, size_t count, UInt32* __restrict groups,
                         UInt32* __restrict found, Words words, const Matches& matches) {
  struct Probe {
    UInt32 key;
    UInt32 slot;
  };
  UInt32* const __restrict slots = slots_.data();
  UInt64* const rows = rows_.data();
  const auto mask = static_cast<UInt32>(slots_.size() - 1);
  const size_t row_words = row_words_;
  size_t found_count = 0;
  Probe pending[kBatchKeys];
  UInt32 fresh[kBatchKeys];
  for (size_t first = 0; first < count; first += kBatchKeys) {
    size_t left = std::min(kBatchKeys, count - first);
    for (size_t i = 0; i < left; ++i) {
      const UInt64* key = keys + (first + i) * stride;
      pending[i] = {static_cast<UInt32>(first + i), static_cast<UInt32>(hashWords(key, words)) & mask};
      __builtin_prefetch(slots + pending[i].slot);
    }
    while (left > 0) {
      const auto old_size = static_cast<UInt32>(size_);
      UInt32 added = 0;
      for (UInt32 i = 0; i < left; ++i) {
        const Probe probe = pending[i];
        const UInt32 seen = slots[probe.slot];
        const UInt32 is_free = seen == 0;
        const UInt32 taken = seen | (-is_free & (old_size + added + 1));
        slots[probe.slot] = taken;
        groups[probe.key] = taken - 1;
        fresh[added] = probe.key;
        pending[i - added] = probe;
        added += is_free;
      }
      addRows(keys, stride, {fresh, added});
      const size_t occupied = std::exchange(left, 0) - added;
      for (size_t i = 0; i < occupied; ++i) {
        const Probe probe = pending[i];
        const UInt64* key = keys + probe.key * stride;
        const UInt64* other = rows + groups[probe.key] * row_words;
        const bool equal = equalWords(other, key, words) && matches(other, key);
        found[found_count] = probe.key;
        found_count += equal;
        pending[left] = {probe.key, (probe.slot + 1) & mask};
        left += !equal;
      }
    }
  }
  return found_count;
}

size_t GroupTable::findOrInsert(const UInt64* keys, size_t stride, size_t count, UInt32* groups, UInt32* found) {
  reserve(size_ + count);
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
  std::iota(groups, groups + count, 0);
  const auto first = static_cast<UInt32>(size_);
  addRows(keys, stride, {groups, count});
  std::iota(groups, groups + count, first);
}
}  // namespace stoa
